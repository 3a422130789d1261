//! Writes a routine's C symbols, and the one function that they all reach it through.

use crate::routine::{Instance, Parameter, Routine};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    Plain,
    Batched,
    StridedBatched,
}

#[derive(Clone, Copy)]
struct Symbol<'a> {
    routine: &'a Routine,
    instance: &'a Instance,
    form: Form,
    is_v2: bool,
    is_64: bool,
}

/// One parameter of a C function.
struct Word {
    name: String,
    rust_type: String,
}

/// The routines' symbols, and a list of them all.
pub fn exports(routines: &[Routine]) -> String {
    let readers = routines.iter().map(reader);
    let symbols: Vec<_> = routines.iter().flat_map(symbols).collect();
    let list: String = symbols.iter().map(|symbol| format!("&{},", symbol.static_name())).collect();
    let list = format!("pub(super) static SYMBOLS: &[&Symbol] = &[{list}];\n");
    readers.chain(symbols.into_iter().map(Symbol::export)).chain([list]).collect()
}

fn symbols(routine: &Routine) -> Vec<Symbol<'_>> {
    let is_batchable = routine.parameters.iter().any(|parameter| parameter.role == "Batch");
    let forms: &[_] = match (is_batchable, routine.options.only_batched) {
        (false, _) => &[Form::Plain],
        (true, true) => &[Form::Batched],
        (true, false) => &[Form::Plain, Form::Batched, Form::StridedBatched],
    };
    let without_and_with = |exists: bool| [false, true].into_iter().take(1 + usize::from(exists));
    let mut symbols = Vec::new();
    for instance in &routine.instances {
        // ROCm 6 has a second spelling of whatever takes a complex number or a type enum.
        let has_v2 =
            ["C32", "C64", "Other"].contains(&&*instance.data_type) && !routine.options.no_v2;
        for &form in forms {
            for is_v2 in without_and_with(has_v2) {
                for is_64 in without_and_with(!routine.options.no_64) {
                    symbols.push(Symbol { routine, instance, form, is_v2, is_64 });
                }
            }
        }
    }
    symbols
}

/// The function that reads the words as the routine's parameters. The handle is checked last.
fn reader(routine: &Routine) -> String {
    let Routine { module, name, parameters, .. } = routine;
    let unless_handed_over = |parameter: &Parameter| if parameter.is("Result") { "" } else { "?" };
    let mut text = format!("fn {name}(arguments: &mut Arguments) -> Result<()> {{\n");
    for parameter in &parameters[1..] {
        let read = if parameter.is("Flat") { "read_flat" } else { "read" };
        let elements = ["Real", "Ints", "Indices", "Typed"];
        let element = elements.into_iter().find(|name| parameter.is(name)).unwrap_or("Own");
        let (name, question) = (&parameter.name, unless_handed_over(parameter));
        text += &format!("    let {name} = arguments.{read}(Element::{element}){question};\n");
    }
    let names: String = parameters[1..].iter().map(|p| format!(", {}", p.name)).collect();
    let question = unless_handed_over(&parameters[0]);
    text + &format!("    {module}::{name}(arguments.call(){question}{names})\n}}\n")
}

impl Symbol<'_> {
    fn export(self) -> String {
        let words: Vec<_> =
            self.routine.parameters[1..].iter().flat_map(|p| self.words(p)).collect();
        let list = |show: fn(&Word) -> String| words.iter().map(show).collect::<Vec<_>>().join(",");
        let declarations = list(|word| format!(" {}: {}", word.name, word.rust_type));
        let values = list(|word| {
            let raw = if word.rust_type.starts_with("Unchecked") { ".raw()" } else { "" };
            format!("{}{raw} as i64", word.name)
        });
        let parameters = list(|word| {
            format!("{}{}", if word.rust_type.starts_with('*') { "*" } else { "" }, word.name)
        });
        let (name, form, routine) = (self.name(), self.form, &self.routine.name);
        let (data_type, bits) = (&self.instance.data_type, if self.is_64 { 64 } else { 32 });
        let symbol = self.static_name();
        format!(
            r#"static {symbol}: Symbol = Symbol {{
    name: "{name}", parameters: "{parameters}", data_type: DataType::{data_type},
    form: Form::{form:?}, width: Width::Bits{bits}, routine: {routine},
}};
#[unsafe(no_mangle)]
pub unsafe extern "C" fn {name}(handle: hipblasHandle_t,{declarations}) -> hipblasStatus_t {{
    unsafe {{ {symbol}.call(handle, &[{values}]) }}
}}
"#
        )
    }

    fn static_name(self) -> String {
        self.name().to_uppercase()
    }

    /// The form goes before any `Ex`: `hipblasGemmBatchedExWithFlags_v2_64`.
    fn name(self) -> String {
        let name = &self.instance.name;
        let (stem, ex) = name.split_at(name.find("Ex").unwrap_or(name.len()));
        let form =
            if self.form == Form::Plain { String::new() } else { format!("{:?}", self.form) };
        let (v2, wide) = (if self.is_v2 { "_v2" } else { "" }, if self.is_64 { "_64" } else { "" });
        format!("hipblas{stem}{form}{ex}{v2}{wide}")
    }

    fn words(self, parameter: &Parameter) -> Vec<Word> {
        let name = &parameter.name;
        let one = |name: &str, rust_type: &str| vec![Word::new(name, rust_type)];
        let enumeration = |c_name: &str| one(name, &format!("Unchecked<{c_name}>"));
        match parameter.role.as_str() {
            "Int" => one(name, self.int()),
            "Batch" if self.form == Form::Plain => Vec::new(),
            "Batch" => one("batchCount", self.int()),
            "Op" => enumeration("hipblasOperation_t"),
            "Ops" => one(name, "*const hipblasOperation_t"),
            "Fill" => enumeration("hipblasFillMode_t"),
            "Diag" => enumeration("hipblasDiagType_t"),
            "Side" => enumeration("hipblasSideMode_t"),
            "GemmAlgo" => enumeration("hipblasGemmAlgo_t"),
            "GemmFlags" => enumeration("hipblasGemmFlags_t"),
            "DataType" => enumeration(self.by_abi("hipDataType", "rosehipAbiDataType")),
            "ComputeType" => {
                enumeration(self.by_abi("hipblasComputeType_t", "rosehipAbiComputeType"))
            }
            "Scalar" | "Pointer" => self.pointer(parameter, false),
            "Array" => self.array(parameter, None),
            "Vector" => self.array(parameter, Some(format!("inc{name}"))),
            "Matrix" if parameter.is("Counted") => {
                self.array(parameter, Some(format!("{name}size")))
            }
            "Matrix" => self.array(parameter, Some(format!("ld{}", name.to_lowercase()))),
            role => panic!("{} has a parameter of the unknown role {role}", self.routine.name),
        }
    }

    fn array(self, parameter: &Parameter, step: Option<String>) -> Vec<Word> {
        let mut words =
            self.pointer(parameter, self.form == Form::Batched && !parameter.is("Flat"));
        words.extend(step.map(|step| Word::new(&step, self.int())));
        if self.form == Form::StridedBatched {
            let long_long = self.routine.options.long_long_strides;
            let stride = if long_long { "c_longlong" } else { "hipblasStride" };
            words.push(Word::new(&format!("stride{}", parameter.name), stride));
        }
        words
    }

    fn pointer(self, parameter: &Parameter, is_table: bool) -> Vec<Word> {
        let element = self.element(parameter);
        let pointer = format!("*{} {element}", if parameter.is("Mut") { "mut" } else { "const" });
        let is_untyped = element == "c_void";
        // Upstream declares most tables of `void*` as plain `void*`, and only a few without `const`.
        let rust_type = match (is_table, self.routine.options.mutable_tables) {
            (true, true) if is_untyped || parameter.is("Mut") => format!("*mut {pointer}"),
            (true, _) if !is_untyped || self.routine.options.constant_tables => {
                format!("*const {pointer}")
            }
            _ => pointer,
        };
        let mut words = vec![Word::new(&parameter.name, &rust_type)];
        if parameter.is("Typed") {
            let enumeration = self.by_abi("hipDataType", "rosehipAbiDataType");
            let name = format!("{}Type", parameter.name.to_lowercase());
            words.push(Word::new(&name, &format!("Unchecked<{enumeration}>")));
        }
        words
    }

    fn element(self, parameter: &Parameter) -> &'static str {
        match (self.instance.data_type.as_str(), parameter.is("Real")) {
            _ if parameter.is("Ints") => "c_int",
            _ if parameter.is("Indices") => self.int(),
            ("F16", _) => "hipblasHalf",
            ("BF16", _) => "hipblasBfloat16",
            ("F32", _) | ("C32", true) => "f32",
            ("F64", _) | ("C64", true) => "f64",
            ("C32", false) => self.by_abi("hipComplex", "rosehipAbiComplex"),
            ("C64", false) => self.by_abi("hipDoubleComplex", "rosehipAbiDoubleComplex"),
            _ => "c_void",
        }
    }

    fn int(self) -> &'static str {
        if self.is_64 { "i64" } else { "c_int" }
    }

    /// A symbol that ROCm 6 has without `_v2` takes the older types there.
    fn by_abi(self, newer: &'static str, either: &'static str) -> &'static str {
        if self.is_v2 || self.routine.options.no_v2 { newer } else { either }
    }
}

impl Word {
    fn new(name: &str, rust_type: &str) -> Self {
        Self { name: name.to_owned(), rust_type: rust_type.to_owned() }
    }
}
