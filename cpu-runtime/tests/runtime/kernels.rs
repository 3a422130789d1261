//! Threads, waves and blocks.

use crate::support::*;

/// Runs `body` with both wave sizes, in order and shuffled. Gives each run's standard error.
fn in_every_order(body: fn()) -> [String; 4] {
    [("", ""), ("gfx1030", ""), ("", "shuffle=1"), ("gfx1030", "shuffle=2,nan")]
        .map(|(architecture, harsh)| with(&[(ARCH, architecture), (HARSH, harsh)], body))
}

#[test]
fn a_barrier_orders_the_threads_that_have_not_returned() {
    in_every_order(|| {
        let kernel = Kernel::new(
            200,
            "if (thread >= number) return;
            shared_memory<u32>()[thread] = block * 1000 + thread;
            block_barrier();
            words[block * number + thread] = shared_memory<u32>()[number - 1 - thread];",
        );
        let found = Kernel { blocks: 300, ..kernel }.run(Words::zeroed(300 * 150), 150);
        let expected = (0..300).flat_map(|block| (0..150).rev().map(move |at| block * 1000 + at));
        assert!(found.into_iter().eq(expected));
    });
}

#[test]
fn shuffles_stay_within_a_wave() {
    in_every_order(|| {
        let kernel = Kernel::new(
            128,
            "u32 sum = thread;
            for (int mask = 1; mask < WAVE_SIZE; mask *= 2) sum += shuffle_xor(sum, mask);
            words[thread] = sum;",
        );
        let size = wave_size();
        let sums = (0..128).map(|thread| (thread / size * size..).take(size as usize).sum::<u32>());
        assert_eq!(kernel.run(Words::zeroed(128), 0), sums.collect::<Vec<_>>());
    });
}

#[test]
fn a_shuffle_from_a_lane_that_has_returned_gives_nan() {
    with(&[], || {
        let kernel = Kernel::new(64, "if (thread < 2) words[thread] = shuffle(7u, thread + 1);");
        assert_eq!(kernel.run(Words::zeroed(2), 0), [7, u32::MAX]);
    });
}

#[test]
fn blocks_can_wait_for_earlier_tickets() {
    in_every_order(|| {
        let kernel = Kernel::new(
            64,
            "u32& ticket = *shared_memory<u32>();
            if (thread == 0) acquire_at_least(words + 1, ticket = draw_ticket(words));
            block_barrier();
            if (thread == 63) words[2] = words[2] * 3 + ticket;
            block_barrier();
            if (thread == 0) release_add(words + 1, 1);",
        );
        let chain = (0..500).fold(0u32, |chain, ticket| chain.wrapping_mul(3).wrapping_add(ticket));
        assert_eq!(Kernel { blocks: 500, ..kernel }.run(Words::zeroed(3), 0), [500, 500, chain]);
    });
}

#[test]
fn waiting_for_a_block_that_cannot_come_is_an_error() {
    let messages = in_every_order(|| {
        let kernel = Kernel::new(
            64,
            "if (thread == 0) release_add(words, 1), acquire_at_least(words, number);
            block_barrier();",
        );
        let launch = |wanted| Kernel { blocks: 5000, ..kernel }.launch(Words::zeroed(1), wanted);
        assert_eq!(launch(5000), LAUNCH_FAILURE);
        assert_eq!(launch(1), 0);
    });
    assert!(messages.iter().all(|text| text.contains("'test' failed: every running block waits")));
}

#[test]
fn a_divergent_wave_is_an_error() {
    let messages = in_every_order(|| {
        let kernel = Kernel::new(
            64,
            "if (thread % 2) shuffle(thread, 0);
            else if (number) block_barrier();
            else wave_barrier();",
        );
        assert_eq!(kernel.launch(Words::zeroed(1), 0), LAUNCH_FAILURE);
        assert_eq!(kernel.launch(Words::zeroed(1), 1), LAUNCH_FAILURE);
    });
    assert!(messages.iter().all(|text| text.contains("different barriers or shuffles")));
}

#[test]
fn a_launch_must_keep_to_the_limits() {
    let messages = with(&[], || {
        let (kernel, words) = (Kernel::new(256, "words[0] = 1;"), Words::zeroed(1));
        for (wrong, status) in [
            (Kernel { threads: 257, ..kernel }, INVALID_CONFIGURATION),
            (Kernel { threads: 0, ..kernel }, INVALID_CONFIGURATION),
            (Kernel { blocks: 0, ..kernel }, INVALID_CONFIGURATION),
            (Kernel { blocks: 1 << 24, ..kernel }, INVALID_CONFIGURATION),
            (Kernel { shared_bytes: 65_537, ..kernel }, INVALID_VALUE),
            (Kernel { function: kernel.module, ..kernel }, INVALID_HANDLE),
        ] {
            assert_eq!(wrong.launch(words, 0), status);
        }
        assert_eq!(kernel.launch_with(&[words.address]), INVALID_VALUE);
        assert_eq!(words.peek(), [0]);
        assert_eq!(Kernel { shared_bytes: 65_536, ..kernel }.run(words, 0), [1]);
    });
    assert!(messages.contains("takes 16 bytes of arguments, not 8"));
}

#[test]
fn halves_convert_exactly_with_or_without_the_compilers_own_type() {
    let without_the_type =
        format!("{} -U__FLT16_MAX__", std::env::var("CXX").unwrap_or("c++".into()));
    for settings in [&[][..], &[("CXX", &*without_the_type)]] {
        with(settings, || {
            // Each half, and then the point midway to the next, which must round to even.
            let kernel = Kernel::new(
                256,
                "const u16 bits = block * 256 + thread;
                const float value = widen(f16{bits}), next = widen(f16{u16(bits + 1)});
                words[2 * bits] = bit_cast<u32>(value);
                words[2 * bits + 1] = round_to_f16((value + next) / 2).bits;",
            );
            let found = Kernel { blocks: 256, ..kernel }.run(Words::zeroed(1 << 17), 0);
            for (bits, pair) in (0..=u16::MAX).zip(found.chunks(2)) {
                let widen = |bits| half::f16::from_bits(bits).to_f32();
                let midway = (widen(bits) + widen(bits.wrapping_add(1))) / 2.0;
                for (found, expected) in [
                    (f32::from_bits(pair[0]), widen(bits)),
                    (widen(pair[1] as u16), half::f16::from_f32(midway).to_f32()),
                ] {
                    let both_nan = found.is_nan() && expected.is_nan();
                    assert!(both_nan || found.to_bits() == expected.to_bits(), "{bits:#x}");
                }
            }
        });
    }
}
