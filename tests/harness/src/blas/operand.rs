//! A batch of values, how they lie in memory, and what they are to become.

use std::rc::Rc;

use num_complex::Complex64;

use super::{Element, Values};

/// Where element (row, column) lies. `None` for one that is not stored.
pub(super) type Layout = Rc<dyn Fn(usize, usize) -> Option<usize>>;
/// Judges a member, given its index and its values, in which those that are not stored are zero.
pub(super) type Judge = Rc<dyn Fn(usize, &Values) -> Result<(), String>>;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Memory {
    Device,
    Host,
    ByPointerMode,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Spacing {
    /// A table of pointers or a stride, as the form says.
    ByForm,
    /// As `ByForm`, but side by side in place of a table: pivots.
    Flat,
    /// Side by side in every form: scalars and results.
    Packed,
}

/// Every byte that holds no value is a NaN's, and must be neither used nor changed.
#[derive(Clone)]
pub struct Operand {
    pub(super) element: Element,
    pub(super) values: Rc<[Values]>,
    pub(super) layout: Layout,
    /// The increment or leading dimension that follows the pointer.
    pub(super) step: Option<i64>,
    pub(super) memory: Memory,
    pub(super) spacing: Spacing,
    pub(super) is_typed: bool,
    pub(super) is_null: bool,
    pub(super) is_index: bool,
    /// Bytes between the start of an allocation and that of the operand.
    pub(super) shift: usize,
    pub(super) judge: Option<Judge>,
}

impl Operand {
    /// On the device, with any layout: banded, packed or one triangle.
    pub fn laid_out(
        element: Element,
        values: &[Values],
        step: Option<i64>,
        layout: impl Fn(usize, usize) -> Option<usize> + 'static,
    ) -> Self {
        Self {
            element,
            values: values.into(),
            layout: Rc::new(layout),
            step,
            memory: Memory::Device,
            spacing: Spacing::ByForm,
            is_typed: false,
            is_null: false,
            is_index: false,
            shift: 0,
            judge: None,
        }
    }

    pub fn matrix(element: Element, values: &[Values], leading_dimension: usize) -> Self {
        let layout = move |row, column| Some(row + column * leading_dimension);
        Self::laid_out(element, values, Some(leading_dimension as i64), layout)
    }

    /// Each member is one column.
    pub fn vector(element: Element, values: &[Values], increment: i64) -> Self {
        let last = values[0].nrows().saturating_sub(1);
        let layout = move |index, _| {
            let place = if increment < 0 { last - index } else { index };
            Some(place * increment.unsigned_abs() as usize)
        };
        Self::laid_out(element, values, Some(increment), layout)
    }

    /// As a vector, but with no increment.
    pub fn array(element: Element, values: &[Values]) -> Self {
        Self { step: None, ..Self::vector(element, values, 1) }
    }

    pub fn scalar(element: Element, value: impl Into<Complex64>) -> Self {
        Self::results(element, 1).holding(&[Values::from_element(1, 1, value.into())])
    }

    /// Room for one number for each member, where the pointer mode says.
    pub fn results(element: Element, members: usize) -> Self {
        let unset = if element.epsilon() == 0.0 { -77.0 } else { f64::NAN };
        let values = vec![Values::from_element(1, 1, unset.into()); members];
        Self { spacing: Spacing::Packed, ..Self::array(element, &values).by_pointer_mode() }
    }

    /// As results that are `int`, or `int64_t` in a `_64` form.
    pub fn indices(members: usize) -> Self {
        Self { is_index: true, ..Self::results(Element::I32, members) }
    }

    pub fn holding(self, values: &[Values]) -> Self {
        Self { values: values.into(), ..self }
    }

    /// With NaN for every value: an operand that must not be read.
    pub fn poisoned(self) -> Self {
        let nan = Complex64::new(f64::NAN, f64::NAN);
        Self { values: self.values.iter().map(|member| member.map(|_| nan)).collect(), ..self }
    }

    /// Stores only the elements (row, column) that `is_stored` accepts.
    pub fn keeping(self, is_stored: impl Fn(usize, usize) -> bool + 'static) -> Self {
        let whole = self.layout.clone();
        let layout = move |row, column| whole(row, column).filter(|_| is_stored(row, column));
        Self { layout: Rc::new(layout), ..self }
    }

    /// Passes this increment or leading dimension, whatever the layout is.
    pub fn claiming_step(self, step: i64) -> Self {
        Self { step: Some(step), ..self }
    }

    /// Starts this many elements into its allocation, off the alignment that wide accesses need.
    pub fn shifted(self, elements: usize) -> Self {
        Self { shift: elements * self.element.bytes(), ..self }
    }

    /// Then complex numbers are aligned only as their parts are, as C and Fortran allow.
    pub fn shifted_by_a_part(self) -> Self {
        Self { shift: self.element.real().bytes(), ..self }
    }

    pub fn on_host(self) -> Self {
        Self { memory: Memory::Host, ..self }
    }

    pub fn on_device(self) -> Self {
        Self { memory: Memory::Device, ..self }
    }

    pub fn by_pointer_mode(self) -> Self {
        Self { memory: Memory::ByPointerMode, ..self }
    }

    /// Never a table of pointers.
    pub fn flat(self) -> Self {
        Self { spacing: Spacing::Flat, ..self }
    }

    /// With its type enum after the pointer.
    pub fn typed(self) -> Self {
        Self { is_typed: true, ..self }
    }

    pub fn null(self) -> Self {
        Self { is_null: true, ..self }
    }

    /// An output, each of whose stored elements must be within `tolerance` of `expected`.
    pub fn becoming(self, expected: &[Values], tolerance: f64) -> Self {
        let (expected, layout) = (expected.to_vec(), self.layout.clone());
        self.satisfying(move |member, values| {
            for column in 0..values.ncols() {
                for row in (0..values.nrows()).filter(|&row| layout(row, column).is_some()) {
                    let (got, wanted) = (values[(row, column)], expected[member][(row, column)]);
                    let is_close = (got - wanted).norm() <= tolerance;
                    if !(is_close || got == wanted || (got.is_nan() && wanted.is_nan())) {
                        return Err(format!(
                            "({row}, {column}) is {got}, not {wanted} ± {tolerance:e}"
                        ));
                    }
                }
            }
            Ok(())
        })
    }

    /// An output, each member of which `judge` must accept.
    pub fn satisfying(
        self,
        judge: impl Fn(usize, &Values) -> Result<(), String> + 'static,
    ) -> Self {
        Self { judge: Some(Rc::new(judge)), ..self }
    }

    pub fn members(&self) -> usize {
        self.values.len()
    }
}
