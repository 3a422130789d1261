//! Collects what Rust source says about HIP, as the assertions of `alike.hpp`.

use std::path::PathBuf;

use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Expr, FnArg, Ident, Lit, Token, Type};

use crate::translate::{self, cpp_type, text};

/// Our names, with AMD's. What has AMD's name already needs no entry.
pub type Names = &'static [(&'static str, &'static str)];

pub struct Claims {
    pub cpp: String,
    /// Constants of C's integer types for which no name of AMD's is known.
    pub unnamed: Vec<String>,
    names: Names,
    /// The prefix that AMD gives to the constants of the module being read.
    prefix: &'static str,
    /// Lengths of arrays, and structs, which go before the assertions.
    declarations: String,
}

impl Claims {
    pub fn of(files: &[PathBuf], names: Names) -> Self {
        let (cpp, unnamed, declarations) = Default::default();
        let mut claims = Self { cpp, unnamed, names, prefix: "", declarations };
        for path in files {
            claims.visit_file(&syn::parse_file(&std::fs::read_to_string(path).unwrap()).unwrap());
        }
        claims.cpp.insert_str(0, &claims.declarations);
        claims
    }

    fn amd_name(&self, ours: &Ident) -> Option<&'static str> {
        self.names.iter().find(|(name, _)| ours == name).map(|(_, theirs)| *theirs)
    }

    fn constant(&mut self, name: &str, value: &str) {
        self.cpp += &format!("CONSTANT({name}, {value})\n");
    }

    fn function<'a>(&mut self, name: &Ident, result: &str, types: impl Iterator<Item = &'a Type>) {
        let parameters: String = types.map(|it| format!(", {}", cpp_type(it))).collect();
        let claim = format!("FUNCTION({name}, {result}{parameters})\n");
        if name.to_string().starts_with("hip") {
            self.cpp += &claim;
        } else if name.to_string().starts_with("amd_comgr") {
            self.cpp += &format!("#if HAS_COMGR\n{claim}#endif\n");
        }
    }

    /// Reads `struct Name { field = hipName | cuName(Type, ...); ... }`.
    fn function_table(&mut self, input: ParseStream) -> syn::Result<()> {
        input.call(syn::Attribute::parse_outer)?;
        input.parse::<syn::Visibility>()?;
        input.parse::<Token![struct]>()?;
        input.parse::<Ident>()?;
        let (entries, mut parameters);
        syn::braced!(entries in input);
        while !entries.is_empty() {
            entries.parse::<Ident>()?;
            entries.parse::<Token![=]>()?;
            let symbols = Punctuated::<Ident, Token![|]>::parse_separated_nonempty(&entries)?;
            syn::parenthesized!(parameters in entries);
            let types = Punctuated::<Type, Token![,]>::parse_terminated(&parameters)?;
            entries.parse::<Token![;]>()?;
            self.function(&symbols[0], "int", types.iter());
        }
        Ok(())
    }
}

impl Visit<'_> for Claims {
    fn visit_item_fn(&mut self, item: &syn::ItemFn) {
        let types = item.sig.inputs.iter().filter_map(|input| match input {
            FnArg::Typed(parameter) => Some(&*parameter.ty),
            FnArg::Receiver(_) => None,
        });
        if item.sig.abi.is_some() && item.sig.ident.to_string().starts_with("hip") {
            self.function(&item.sig.ident, &translate::result(&item.sig.output), types);
        }
        visit::visit_item_fn(self, item);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let name = &call.path.segments.last().unwrap().ident;
        if name == "function_table" {
            (|input: ParseStream| self.function_table(input)).parse2(call.tokens.clone()).unwrap();
        } else if let Some(prefix) = self.amd_name(name) {
            // Entries of the form `Name = code, text;`, of six tokens each.
            let tokens: Vec<_> = call.tokens.clone().into_iter().collect();
            for entry in tokens.chunks(6) {
                self.constant(&format!("{prefix}{}", entry[0]), &entry[2].to_string());
            }
        }
    }

    fn visit_item_mod(&mut self, module: &syn::ItemMod) {
        self.prefix = self.amd_name(&module.ident).unwrap_or_default();
        visit::visit_item_mod(self, module);
        self.prefix = "";
    }

    fn visit_item_const(&mut self, item: &syn::ItemConst) {
        let Some(value) = integer(&item.expr) else { return };
        let name = format!("{}{}", self.prefix, item.ident);
        if let Some(theirs) = self.amd_name(&item.ident) {
            self.constant(theirs, value);
        } else if name.to_lowercase().starts_with("hip") {
            self.constant(&name, value);
        } else if name.ends_with("_BYTES") {
            self.declarations += &format!("#undef {name}\n#define {name} {value}\n");
        } else if text(&item.ty).starts_with("c_") {
            self.unnamed.push(name);
        }
    }

    fn visit_item_enum(&mut self, item: &syn::ItemEnum) {
        let Some(prefix) = self.amd_name(&item.ident) else { return };
        for variant in &item.variants {
            let (_, value) = variant.discriminant.as_ref().unwrap();
            self.constant(&format!("{prefix}{}", variant.ident), integer(value).unwrap());
        }
    }

    fn visit_item_struct(&mut self, item: &syn::ItemStruct) {
        let (ours, Some(theirs)) = (&item.ident, self.amd_name(&item.ident)) else { return };
        self.cpp += &format!("STRUCT({ours}, {theirs})\n");
        let mut members = String::new();
        for field in &item.fields {
            let name = field.ident.as_ref().map_or("_unnamed".into(), text);
            members += &translate::field(&name, &field.ty);
            if !name.starts_with('_') {
                self.cpp += &format!("FIELD({ours}, {theirs}, {name})\n");
            }
        }
        self.declarations += &format!("struct {ours} {{ {members} }};\n");
    }
}

/// The digits of `7`, or of `Handle(7)`.
fn integer(value: &Expr) -> Option<&str> {
    match value {
        Expr::Lit(syn::ExprLit { lit: Lit::Int(number), .. }) => Some(number.base10_digits()),
        Expr::Call(call) => integer(call.args.first()?),
        _ => None,
    }
}
