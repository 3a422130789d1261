//! Rust's types, written in C++.

use quote::ToTokens;
use syn::{GenericArgument, PathArguments, ReturnType, Type};

pub fn text(tokens: &impl ToTokens) -> String {
    tokens.to_token_stream().to_string().replace("r#", "")
}

pub fn result(written: &ReturnType) -> String {
    match written {
        ReturnType::Default => "void".into(),
        ReturnType::Type(_, written) => cpp_type(written),
    }
}

pub fn field(name: &str, written: &Type) -> String {
    match written {
        Type::Array(array) => format!("{} {name}[{}];", cpp_type(&array.elem), text(&array.len)),
        _ => format!("{} {name};", cpp_type(written)),
    }
}

pub fn cpp_type(written: &Type) -> String {
    let segment = match written {
        Type::Ptr(pointer) => return cpp_type(&pointer.elem) + "*",
        Type::Reference(reference) => return cpp_type(&reference.elem) + "*",
        Type::BareFn(_) => return "void*".into(),
        Type::Path(path) => path.path.segments.last().unwrap(),
        _ => panic!("{} has no translation", text(written)),
    };
    let name = segment.ident.to_string();
    if let PathArguments::AngleBracketed(arguments) = &segment.arguments
        && let GenericArgument::Type(inner) = &arguments.args[0]
    {
        // An `Option` of a reference is that pointer itself.
        return cpp_type(inner) + if name == "Option" { "" } else { "*" };
    }
    let translation = match name.as_str() {
        "c_void" => "void",
        "c_char" | "u8" => "char",
        "c_int" | "i32" | "Status" => "int",
        "c_uint" | "u32" => "unsigned",
        "u64" => "unsigned long long",
        "usize" => "size_t",
        "f32" => "float",
        "Address" | "Handle" | "Pointer" | "Stream" => "void*",
        _ => &name,
    };
    translation.into()
}
