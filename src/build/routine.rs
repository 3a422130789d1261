//! Reads a routine's `export!` line and its signature.

use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{FnArg, GenericArgument, Ident, Item, Pat, PathArguments, Signature, Token, Type};

pub struct Routine {
    pub module: String,
    pub name: String,
    pub instances: Vec<Instance>,
    pub options: Options,
    /// The first is the `Call`.
    pub parameters: Vec<Parameter>,
}

pub struct Instance {
    pub name: String,
    /// A variant of `DataType`; `Other` for an `Ex` routine.
    pub data_type: String,
}

#[derive(Default)]
pub struct Options {
    pub no_64: bool,
    pub no_v2: bool,
    pub only_batched: bool,
    pub long_long_strides: bool,
    pub mutable_tables: bool,
    pub constant_tables: bool,
}

pub struct Parameter {
    pub name: String,
    pub role: String,
    /// The aliases round the role, such as `Mut` and `Typed`.
    wrappers: Vec<String>,
}

impl Parameter {
    pub fn is(&self, wrapper: &str) -> bool {
        self.wrappers.iter().any(|name| name == wrapper)
    }
}

impl Routine {
    pub fn all_in(text: &str, module: &str) -> syn::Result<Vec<Self>> {
        let mut routines = Vec::new();
        for pair in syn::parse_file(text)?.items.windows(2) {
            let Item::Macro(line) = &pair[0] else { continue };
            if !line.mac.path.is_ident("export") {
                continue;
            }
            let Item::Fn(function) = &pair[1] else {
                return Err(syn::Error::new_spanned(line, "no function follows an export! line"));
            };
            let (instances, options) = line.mac.parse_body_with(export_line)?;
            let (module, name) = (module.to_owned(), function.sig.ident.to_string());
            routines.push(Self {
                module,
                name,
                instances,
                options,
                parameters: parameters(&function.sig)?,
            });
        }
        Ok(routines)
    }
}

fn export_line(input: ParseStream) -> syn::Result<(Vec<Instance>, Options)> {
    let instances = Punctuated::<Type, Token![,]>::parse_separated_nonempty(input)?;
    let instances = instances.iter().map(nested_names).map(|names| Instance {
        name: names[0].clone(),
        data_type: names.get(1).map_or("Other", String::as_str).to_owned(),
    });
    input.parse::<Option<Token![;]>>()?;
    let mut options = Options::default();
    for option in Punctuated::<Ident, Token![,]>::parse_terminated(input)? {
        match option.to_string().as_str() {
            "no_64" => options.no_64 = true,
            "no_v2" => options.no_v2 = true,
            "only_batched" => options.only_batched = true,
            "long_long_strides" => options.long_long_strides = true,
            "constant_tables" => options.constant_tables = true,
            "mutable_tables" => options.mutable_tables = true,
            other => return Err(input.error(format!("export! has no option {other}"))),
        }
    }
    Ok((instances.collect(), options))
}

fn parameters(signature: &Signature) -> syn::Result<Vec<Parameter>> {
    let parameter = |argument: &FnArg| {
        let FnArg::Typed(typed) = argument else { return None };
        let Pat::Ident(name) = &*typed.pat else { return None };
        let mut wrappers = nested_names(&typed.ty);
        let name = name.ident.to_string().trim_start_matches('_').to_owned();
        Some(Parameter { name, role: wrappers.pop()?, wrappers })
    };
    let parameters: Option<_> = signature.inputs.iter().map(parameter).collect();
    parameters.ok_or_else(|| syn::Error::new_spanned(signature, "a parameter has no name or role"))
}

/// `["Typed", "Mut", "Vector"]` for `Typed<Mut<Vector>>`.
fn nested_names(written: &Type) -> Vec<String> {
    let segment = match written {
        Type::Reference(reference) => return nested_names(&reference.elem),
        Type::Path(path) => &path.path.segments[0],
        _ => return Vec::new(),
    };
    let mut names = vec![segment.ident.to_string()];
    if let PathArguments::AngleBracketed(arguments) = &segment.arguments
        && let GenericArgument::Type(inner) = &arguments.args[0]
    {
        names.extend(nested_names(inner));
    }
    names
}
