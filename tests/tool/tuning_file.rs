//! Reading and writing tuning files. The sample is as its release wrote it: never change it.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use fastrand::Rng;
use rosehip::blas::gemm::tuned::{self as products, Multiplication};
use rosehip::blas::gemm::{Shape, choice};
use rosehip::fft::tuned::{self as transforms, KNOBS, Transform};
use rosehip::fft::{Problem, Tuning};
use rosehip::gpu::Description;
use rosehip::tuning::{self, Entry, Pick, Subject, Table, TuningFile};

use crate::assert_holds;
use crate::stored_files::mutated;

pub const SAMPLE: &str = include_str!("samples/tuning-1.txt");
const ARCHITECTURES: [&str; 4] = ["gfx942", "gfx1100", "sm_80", "sm_90"];

fn parse(text: impl AsRef<[u8]>) -> Result<TuningFile, tuning::Error> {
    TuningFile::parse(Path::new("tuning.txt"), text.as_ref())
}

fn subject<Key: Subject>(entry: &Entry) -> Option<Key> {
    Key::read(&mut entry.problem.clone()).ok().filter(|_| entry.problem.keyword() == Key::KEYWORD)
}

/// Each entry, as this release would write it.
fn rewritten(text: &str) -> Vec<String> {
    let rewrite = |entry: &Entry| {
        let transform = subject::<Transform>(entry).map(|it| it.to_string());
        let problem = transform.or(subject::<Multiplication>(entry).map(|it| it.to_string()));
        Entry::format(entry.problem.keyword(), &entry.devices, problem.unwrap(), &entry.pick)
    };
    parse(text).unwrap().entries.iter().map(rewrite).collect()
}

fn sample_entries() -> Vec<&'static str> {
    SAMPLE.lines().skip(1).map(|line| line.split(" #").next().unwrap()).collect()
}

#[test]
fn a_version_1_file_opens_whole() {
    assert_eq!(rewritten(SAMPLE), sample_entries());
}

#[test]
fn an_untidy_file_has_the_same_entries() {
    let spaced = SAMPLE.replace(' ', " \t ").replace('=', " = ").replace('\n', "  \r\n\r\n  ");
    assert_eq!(
        rewritten(&format!("\u{feff}\n# mine\n{}", spaced.to_uppercase())),
        sample_entries()
    );
    assert_eq!(rewritten(&SAMPLE.repeat(2)), sample_entries().repeat(2));
}

#[test]
fn a_bad_line_is_named() {
    for (good, bad, complaint) in [
        ("tuning 1", "tuning 2", "line 1: version 2 is that of a later rosehip"),
        ("tuning 1", "recording 1", "line 1: a tuning file starts with 'rosehip tuning 1'"),
        (SAMPLE, "# only notes", "line 1: a tuning file starts with"),
        ("on=amd/gfx942 ", "", "line 3: expected on"),
        ("on=amd/gfx942 ", "on=\"amd\" ", "line 3: on cannot be"),
        (" use lag", " lag", "line 3: it lacks the word 'use'"),
        ("lag_percent=200", "lag_percent", "line 3: it ends before a name and its value"),
        ("use default", "use", "line 5: it ends before"),
    ] {
        assert_holds(&parse(SAMPLE.replacen(good, bad, 1)).unwrap_err().to_string(), complaint);
    }
    let file = parse(SAMPLE.replacen("kind=r2c", "kind=r2r", 1)).unwrap();
    assert_eq!(Table::<Transform>::of(&file).unreadable[0].number, 6);
}

#[test]
fn entries_are_found_by_device_then_architecture_then_vendor() {
    let file = parse(SAMPLE).unwrap();
    let (table, key) = (Table::of(&file), subject::<Transform>(&file.entries[0]).unwrap());
    let first_knob = |device: &Description, lacking: &str| {
        table.find(&key, device, |pick| Some(pick.0[0].0.clone()).filter(|name| name != lacking))
    };
    let card = |architecture| Description::typical(architecture).unwrap();
    let partition = Description { multiprocessors: 38, ..card("gfx942") };
    for (device, lacking, expected) in [
        (card("gfx942:xnack-"), "", Some("item_cache_percent")),
        (card("gfx942"), "item_cache_percent", Some("lag_percent")),
        (partition, "", Some("lag_percent")),
        (card("gfx90a"), "", Some("small_tile_kib")),
        (card("gfx1100"), "", None),
        (card("sm_90"), "", None),
    ] {
        assert_eq!(first_knob(&device, lacking).as_deref(), expected, "{}", device.name);
    }
}

fn sample_problems() -> Vec<Problem> {
    let entries = parse(SAMPLE).unwrap().entries;
    let mut transforms = Vec::from_iter(entries.iter().filter_map(subject::<Transform>));
    transforms.dedup();
    transforms.iter().map(Transform::problem).collect()
}

fn sample_products() -> Vec<Shape> {
    let entries = parse(SAMPLE).unwrap().entries;
    let shape = |it: Multiplication| Shape {
        members: it.members,
        ..Shape::plain(it.types, [it.m, it.n, it.k])
    };
    entries.iter().filter_map(subject).map(shape).collect()
}

#[test]
fn only_the_listed_values_of_a_knob_are_honoured() {
    let (device, problem) = (Description::typical("gfx942").unwrap(), &sample_problems()[0]);
    let (name, value) = (KNOBS[0].name, KNOBS[0].values[0]);
    let pick = Pick::default().with(name, value);
    assert!(transforms::recipe(problem, &device, &pick).is_some());
    let other_values = ["7777", "-1", "0;}"].map(|value| Pick::default().with(name, value));
    let more = [pick.clone().with(name, value), pick.with("novelty", 1)];
    for pick in other_values.iter().chain(&more) {
        assert!(Tuning::picked(&device, problem.precision, pick).is_none(), "{pick}");
    }
}

#[test]
fn separate_launches_are_a_candidate() {
    let (device, problem) = (Description::typical("sm_90").unwrap(), &sample_problems()[0]);
    let kernels =
        |pick: &Pick| transforms::recipe(problem, &device, pick).unwrap().variants().len();
    assert!(kernels(&Pick::default().with("item_cache_percent", 0)) > kernels(&Pick::default()));
}

#[test]
fn every_candidate_for_a_product_can_be_named() {
    for device in ARCHITECTURES.map(|name| Description::typical(name).unwrap()) {
        for shape in sample_products() {
            for choice in choice::candidates(&shape, &device) {
                let named =
                    products::candidate(&shape, &device, &products::pick_of(&choice)).unwrap();
                assert_eq!((named.method, named.split), (choice.method, choice.split));
            }
        }
    }
}

#[test]
fn a_damaged_file_picks_an_offered_way_or_names_a_line() {
    let lines: Vec<_> = SAMPLE.lines().collect();
    let (problems, shapes) = (sample_problems(), sample_products());
    let (mut refused, mut honoured) = (0, 0);
    for seed in 0..2000 {
        let mut random = Rng::with_seed(seed);
        let text = format!("{}\n{}", lines[0], lines[random.usize(1..lines.len())]);
        let file = match parse(mutated(text.as_bytes(), &mut random)) {
            Ok(file) => file,
            Err(error) => {
                assert_holds(&error.to_string(), "tuning.txt: line ");
                refused += 1;
                continue;
            }
        };
        let _ = (Table::<Transform>::of(&file), Table::<Multiplication>::of(&file));
        let device = Description::typical(random.choice(ARCHITECTURES).unwrap()).unwrap();
        let (problem, shape) = (random.choice(&problems).unwrap(), random.choice(&shapes).unwrap());
        for Entry { pick, .. } in &file.entries {
            honoured += usize::from(products::candidate(shape, &device, pick).is_some());
            if Tuning::picked(&device, problem.precision, pick).is_some() {
                let values = |name| KNOBS.iter().find(|knob| knob.name == name).unwrap().values;
                assert!(pick.0.iter().all(|it| values(&*it.0).contains(&it.1.parse().unwrap())));
                honoured += 1;
            }
        }
    }
    assert!(refused > 100 && honoured > 100, "{refused} and {honoured}");
}

#[test]
fn storing_replaces_one_entry_and_keeps_every_other_byte() {
    let folder = tempfile::tempdir().unwrap();
    let [path, link] = ["file", "link"].map(|name| folder.path().join(name));
    let (old, later) = (SAMPLE.lines().nth(2).unwrap(), b"gemv on=amd n=5 use rows=2 # caf\xe9");
    let untidy = format!("{}\r\n", old.to_uppercase().replace(' ', "  "));
    let with = |line: &str| [SAMPLE.replace(&format!("{old}\n"), line).as_bytes(), later].concat();
    fs::write(&path, with(&untidy)).unwrap();
    fs::set_permissions(&path, Permissions::from_mode(0o664)).unwrap();
    symlink(&path, &link).unwrap();

    let new = old.replace("lag_percent=200", "run_bytes=64");
    tuning::store(&link, &new).unwrap();
    assert_eq!(fs::read(&path).unwrap(), [with(""), format!("\n{new}\n").into()].concat());
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o664);
    assert!(link.is_symlink() && folder.path().read_dir().unwrap().count() == 2);
}

#[test]
fn writers_at_once_lose_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = &folder.path().join("new folder/tuning.txt");
    std::thread::scope(|scope| {
        for line in sample_entries() {
            scope.spawn(move || tuning::store(path, line).unwrap());
        }
    });
    let (mut stored, mut expected) =
        (rewritten(&fs::read_to_string(path).unwrap()), sample_entries());
    stored.sort();
    expected.sort();
    assert_eq!(stored, expected);
}
