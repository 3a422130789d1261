//! Stream capture and graphs.

use std::ffi::c_char;
use std::sync::Arc;

use parking_lot::Mutex;

use super::{Out, Status, call, fallible_call, give};
use crate::error::Error;
use crate::handles::{Handle, Table};
use crate::queue::{self, CaptureMode, Work, queues};

static GRAPHS: Mutex<Table<Arc<[Work]>>> = Mutex::new(Table::new());
static INSTANCES: Mutex<Table<Arc<[Work]>>> = Mutex::new(Table::new());

#[unsafe(no_mangle)]
pub extern "C" fn hipStreamBeginCapture(stream: Handle, mode: i32) -> Status {
    fallible_call(|| queues().begin_capture(stream, CaptureMode::numbered(mode)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipStreamEndCapture(stream: Handle, graph: Out<Handle>) -> Status {
    call(|| {
        let graph = graph.ok_or(Error::InvalidValue)?.write(Handle::NULL);
        let steps = queues().end_capture(stream)?;
        *graph = GRAPHS.lock().insert(steps);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hipStreamIsCapturing(stream: Handle, status: Out<i32>) -> Status {
    hipStreamGetCaptureInfo(stream, status, None)
}

#[unsafe(no_mangle)]
pub extern "C" fn hipStreamGetCaptureInfo(
    stream: Handle,
    status: Out<i32>,
    id: Out<u64>,
) -> Status {
    fallible_call(|| {
        let (capture_status, capture) = queues().capture_status(stream)?;
        if let Some(id) = id {
            id.write(capture.0 as u64);
        }
        give(status, || Ok(capture_status as i32))
    })
}

/// A graph has no nodes that a caller can name, so asking for them is refused.
#[unsafe(no_mangle)]
pub extern "C" fn hipStreamGetCaptureInfo_v2(
    stream: Handle,
    status: Out<i32>,
    id: Out<u64>,
    graph: Out<Handle>,
    nodes: Out<*const Handle>,
    node_count: Out<usize>,
) -> Status {
    if graph.is_some() || nodes.is_some() || node_count.is_some() {
        return call(|| Err(Error::NotSupported));
    }
    hipStreamGetCaptureInfo(stream, status, id)
}

#[unsafe(no_mangle)]
pub extern "C" fn hipThreadExchangeStreamCaptureMode(mode: Option<&mut i32>) -> Status {
    call(|| {
        let mode = mode.ok_or(Error::InvalidValue)?;
        *mode = queue::exchange_capture_mode(CaptureMode::numbered(*mode)?) as i32;
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hipGraphInstantiate(
    instance: Out<Handle>,
    graph: Handle,
    _failed_node: Out<Handle>,
    _log: *mut c_char,
    _log_bytes: usize,
) -> Status {
    hipGraphInstantiateWithFlags(instance, graph, 0)
}

#[unsafe(no_mangle)]
pub extern "C" fn hipGraphInstantiateWithFlags(
    instance: Out<Handle>,
    graph: Handle,
    _flags: u64,
) -> Status {
    fallible_call(|| {
        let steps = GRAPHS.lock().get(graph)?.clone();
        give(instance, || Ok(INSTANCES.lock().insert(steps)))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hipGraphLaunch(instance: Handle, stream: Handle) -> Status {
    fallible_call(|| {
        let steps = INSTANCES.lock().get(instance)?.clone();
        queue::submit(stream, Work::Graph(steps))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hipGraphDestroy(graph: Handle) -> Status {
    call(|| GRAPHS.lock().remove(graph).map(drop))
}

#[unsafe(no_mangle)]
pub extern "C" fn hipGraphExecDestroy(instance: Handle) -> Status {
    call(|| INSTANCES.lock().remove(instance).map(drop))
}
