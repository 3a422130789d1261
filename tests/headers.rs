//! `include/` is what cbindgen makes of the templates in `src/abi/headers/`. `BLESS=1` rewrites it.
//!
//! A template is C, but for lines that stand for declarations. Their files are relative to
//! `src/abi/`, or else to the build script's output:
//!
//! ```text
//! @types FILE NAME...
//! @constants FILE...
//! @functions FILE...
//! ```

use std::fs;
use std::path::{Path, PathBuf};

use cbindgen::{Builder, Config, ItemType};
use syn::visit_mut::{self, VisitMut};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[test]
fn headers_match_the_exports() {
    let templates = Path::new(ROOT).join("src/abi/headers");
    let mut stale = Vec::new();
    for template in files_under(&templates) {
        let name = template.strip_prefix(&templates).unwrap().with_extension("");
        let header = Path::new(ROOT).join("include").join(&name);
        let text = render(&fs::read_to_string(&template).unwrap());
        if fs::read_to_string(&header).is_ok_and(|committed| committed == text) {
            continue;
        }
        if std::env::var_os("BLESS").is_some() {
            fs::create_dir_all(header.parent().unwrap()).unwrap();
            fs::write(header, text).unwrap();
        } else {
            stale.push(name);
        }
    }
    assert!(stale.is_empty(), "{stale:?} differ; run BLESS=1 cargo test --test headers");
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

fn render(template: &str) -> String {
    let expand = |line: &str| match line.strip_prefix('@') {
        Some(directive) => declarations(&directive.split_whitespace().collect::<Vec<_>>()),
        None => format!("{line}\n"),
    };
    let notice = "/* Generated from src/abi/ by cbindgen. Do not edit. */\n".to_owned();
    notice + &template.lines().map(expand).collect::<String>()
}

fn declarations(directive: &[&str]) -> String {
    use ItemType::*;
    let mut config = Config::from_file(Path::new(ROOT).join("cbindgen.toml")).unwrap();
    let (item_types, files) = match directive {
        ["types", file, names @ ..] => {
            config.export.include = names.iter().map(|&name| name.to_owned()).collect();
            (vec![Enums, Structs, Typedefs, OpaqueItems], std::slice::from_ref(file))
        }
        ["constants", files @ ..] => (vec![Constants], files),
        ["functions", files @ ..] => (vec![Functions], files),
        _ => panic!("a template has an unknown line: {directive:?}"),
    };
    let source = tempfile::NamedTempFile::new().unwrap();
    let keeps_functions = item_types.contains(&Functions);
    let text: String = files.iter().map(|file| as_c_sees_it(file, keeps_functions)).collect();
    fs::write(&source, text).unwrap();
    config.export.item_types = item_types;

    let mut output = Vec::new();
    let bindings = Builder::new().with_config(config).with_src(&source).generate().unwrap();
    bindings.write(&mut output);
    let output = String::from_utf8(output).unwrap();
    // Prototypes need no blank lines between them.
    output.trim().replace(");\n\nhip", ");\nhip") + "\n"
}

/// A file's items, with the types that C sees in place of our checked wrappers.
fn as_c_sees_it(file: &str, keeps_functions: bool) -> String {
    struct Unwrap;
    impl VisitMut for Unwrap {
        fn visit_type_mut(&mut self, written: &mut syn::Type) {
            visit_mut::visit_type_mut(self, written);
            let syn::Type::Path(path) = written else { return };
            let name = path.path.segments.last().unwrap();
            let syn::PathArguments::AngleBracketed(arguments) = &name.arguments else { return };
            let inner = &arguments.args[0];
            match name.ident.to_string().as_str() {
                "Unchecked" => *written = syn::parse_quote!(#inner),
                "Out" => *written = syn::parse_quote!(*mut #inner),
                _ => {}
            }
        }
    }
    let places = [Path::new(ROOT).join("src/abi"), env!("OUT_DIR").into()];
    let text = places.iter().find_map(|place| fs::read_to_string(place.join(file)).ok());
    let mut items = syn::parse_file(&text.expect(file)).unwrap().items;
    items.retain(|item| match item {
        syn::Item::Fn(_) => keeps_functions,
        syn::Item::Mod(_) => false,
        _ => !keeps_functions,
    });
    items.iter_mut().for_each(|item| Unwrap.visit_item_mut(item));
    quote::quote!(#(#items)*).to_string()
}
