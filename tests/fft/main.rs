//! hipFFT through the C ABI, against RustFFT. The ignored tests are for a GPU.

mod accuracy;
mod api;
mod callbacks;
mod case;
mod field_cases;
mod huge;
mod knobs;
mod layouts;
mod multi_gpu;
mod planning;
mod statuses;
mod strategies;
mod tables;
mod work_areas;
