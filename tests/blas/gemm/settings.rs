//! What a handle's settings do to its products.

use super::*;

const XF32_XDL_MATH: i32 = 1;
const ALPHA: usize = 5;
const BETA: usize = 8;

#[test]
fn each_member_can_have_its_own_alpha_and_beta() {
    // One for each of the kernels: tiles, split tiles, tiny products and shallow ones.
    let batches = [([29, 31, 45], 3), ([13, 7, 9001], 3), ([4, 12, 16], 1031), ([300, 37, 5], 3)];
    for (sizes, members) in batches {
        let case = Case { members, ..Case::of(S, sizes) };
        let scalars: Vec<_> = (0..members)
            .map(|i| [(i % 3) as f64, ((i + 1) % 3) as f64].map(Complex64::from))
            .collect();
        let mut arguments = case.arguments_with(|member| scalars[member]);
        for (place, which, stride) in [(ALPHA, 0, 1), (BETA, 1, 3)] {
            let spaced = |index: usize, _| scalars[index / stride][which] + (index % stride) as f64;
            let column = Values::from_fn(members * stride, 1, spaced);
            arguments[place] = Operand::scalar(S, 0.0).holding(&[column]).into();
        }

        let handle = Handle::create();
        succeed!("hipblasSetBatchAlphaStride", &handle, 1);
        succeed!("hipblasSetBatchBetaStride", &handle, 3);
        for form in Form::all_of("Sgemm").iter().filter(|form| form.batching != Batching::Plain) {
            let call = Prepared::new(form, POINTER_MODE_DEVICE, &arguments);
            assert_eq!(call.call(&handle), SUCCESS);
            call.verify();
        }
    }
}

#[test]
fn the_xf32_mode_may_round_all_but_pedantic_products() {
    let handle = Handle::create();
    succeed!("hipblasSetMathMode", &handle, XF32_XDL_MATH);
    let sizes = [29, 31, 80];
    let rounded = Case { input_epsilon: H.epsilon(), ..Case::of(S, sizes) };
    let pedantic = Case::mixed(S, S, S, sizes).computing_in(COMPUTE_32F + PEDANTIC);
    for case in [rounded, pedantic, Case::of(D, sizes)] {
        let form = &Form::all_of(&case.routine())[0];
        let call = Prepared::new(form, POINTER_MODE_HOST, &case.arguments());
        assert_eq!(call.call(&handle), SUCCESS);
        call.verify();
    }
}
