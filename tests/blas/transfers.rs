use rosehip_harness::{CaptureMode, DeviceArray, Stream, Word, library};

use crate::prelude::*;

const ELEMENT_BYTES: usize = size_of::<u32>();
const UNTOUCHED: u32 = u32::MAX;

/// Sends `rows` x `columns` elements to the device and back, with another spacing at each stop.
fn check_round_trip(kind: &str, (rows, columns): (usize, usize), stream: Option<&Stream>) {
    let [first, on_device, last] = [rows + 1, rows + 2, rows];
    let spread = |step: usize| -> Vec<u32> {
        let value =
            |at| if at % step < rows { (at / step * 100 + at % step) as u32 } else { UNTOUCHED };
        (0..step * columns).map(value).collect()
    };
    let sizes = if kind == "Vector" { vec![columns] } else { vec![rows, columns] };
    let transfer = |verb: &str, from: (u64, usize), to: (u64, usize)| {
        let mut words: Vec<_> = sizes.iter().map(|&size| size.word()).collect();
        words.extend([ELEMENT_BYTES.word(), from.0, from.1.word(), to.0, to.1.word()]);
        words.extend(stream.map(Word::word));
        let suffix = if stream.is_some() { "Async" } else { "" };
        assert_eq!(library::call(&format!("hipblas{verb}{kind}{suffix}"), &words), SUCCESS);
    };
    let (source, mut back) = (spread(first), vec![UNTOUCHED; last * columns]);
    let array = DeviceArray::new(&vec![UNTOUCHED; on_device * columns]);
    transfer("Set", (source.as_ptr().word(), first), (array.at(0), on_device));
    transfer("Get", (array.at(0), on_device), (back.as_mut_ptr().word(), last));
    stream.inspect(|stream| stream.synchronize());
    assert_eq!((back, array.to_vec()), (spread(last), spread(on_device)));
}

#[test]
fn transfers_keep_their_spacing_and_leave_the_gaps() {
    for stream in [None, Some(&Stream::create())] {
        check_round_trip("Vector", (1, 7), stream);
        check_round_trip("Matrix", (5, 3), stream);
    }
}

#[test]
fn an_asynchronous_transfer_can_be_captured() {
    let (stream, from, to) =
        (Stream::create(), DeviceArray::new(&[1, 2, 3]), DeviceArray::new(&[0; 2]));
    let graph = stream.capture(CaptureMode::ThreadLocal, || {
        succeed!("hipblasSetVectorAsync", 2, ELEMENT_BYTES, &from, 2, &to, 1, &stream);
    });
    assert_eq!(to.to_vec(), [0, 0]);
    graph.launch(&stream);
    stream.synchronize();
    assert_eq!(to.to_vec(), [1, 3]);
}

#[test]
fn empty_transfers_succeed_and_bad_ones_are_refused() {
    let array = DeviceArray::new(&[7u32; 8]);
    let (host, device) = ([0u32; 8].as_slice(), array.at(0));
    assert_eq!(call!("hipblasSetVector", 0, -1, 0, 0, 0, 0), SUCCESS);
    assert_eq!(call!("hipblasGetMatrix", -1, 0, 4, 0, 0, 0, 0), SUCCESS);
    assert_eq!(call!("hipblasSetVector", -1, 4, host, 1, device, 1), INVALID_VALUE);
    assert_eq!(call!("hipblasSetVector", 2, 0, host, 1, device, 1), INVALID_VALUE);
    assert_eq!(call!("hipblasSetVector", 2, 4, host, 1, device, 0), INVALID_VALUE);
    assert_eq!(call!("hipblasSetVector", 2, 4, 0, 1, device, 1), INVALID_VALUE);
    assert_eq!(call!("hipblasSetMatrix", 2, 2, 4, host, 1, device, 2), INVALID_VALUE);
    assert_eq!(array.to_vec(), [7; 8]);
}
