//! The devices of a plan in this process, with the streams and events that order their work.

use crate::gpu::{Device, Event, OwnedStream, Result, Stream};

pub struct Member {
    pub device: &'static Device,
    computing: OwnedStream,
    copying: OwnedStream,
    /// A wait keeps the recording that it saw, so one event serves for all.
    mark: Event,
}

/// The first member's computing stream is the hub, through which all meet.
pub struct Team {
    pub members: Vec<Member>,
    /// The device that the caller's stream belongs to, and an event there.
    home: (&'static Device, Event),
}

impl Member {
    fn new(device: &'static Device) -> Result<Self> {
        let (computing, copying) = (OwnedStream::new(device)?, OwnedStream::new(device)?);
        Ok(Self { device, computing, copying, mark: Event::new(device)? })
    }

    pub fn computing(&self) -> Stream {
        self.computing.stream()
    }

    pub fn copying(&self) -> Stream {
        self.copying.stream()
    }

    /// Makes this member's later copies wait for what it has been given to compute.
    pub fn hand_over(&self) -> Result<()> {
        self.mark.record(self.computing())?;
        self.device.wait_for(self.copying(), &self.mark)
    }
}

impl Team {
    pub fn new(devices: &[&'static Device]) -> Result<Self> {
        let members = devices.iter().copied().map(Member::new).collect::<Result<_>>()?;
        let home = Device::current()?;
        Ok(Self { members, home: (home, Event::new(home)?) })
    }

    /// Orders the team's work after the caller's: that of its stream, or with none, that of every
    /// member's default stream.
    pub fn start(&self, callers: Stream) -> Result<()> {
        if callers == Stream::DEFAULT {
            for member in &self.members {
                self.hub_follows(&member.mark, Stream::DEFAULT)?;
            }
        } else {
            self.hub_follows(&self.home.1, callers)?;
        }
        self.release()
    }

    /// Orders the caller's later work after the team's. With no stream, that means waiting here.
    pub fn finish(&self, callers: Stream) -> Result<()> {
        if callers == Stream::DEFAULT {
            return self.wait();
        }
        self.gather()?;
        let hub = &self.members[0];
        hub.mark.record(hub.computing())?;
        self.home.0.wait_for(callers, &hub.mark)
    }

    /// Makes every stream wait for the earlier work of all.
    pub fn barrier(&self) -> Result<()> {
        self.gather()?;
        self.release()
    }

    /// Makes the host wait for the work of all.
    pub fn wait(&self) -> Result<()> {
        self.gather()?;
        let hub = &self.members[0];
        hub.device.synchronize(hub.computing())
    }

    fn gather(&self) -> Result<()> {
        for member in &self.members {
            self.hub_follows(&member.mark, member.computing())?;
            self.hub_follows(&member.mark, member.copying())?;
        }
        Ok(())
    }

    fn release(&self) -> Result<()> {
        let hub = &self.members[0];
        hub.mark.record(hub.computing())?;
        for member in &self.members {
            member.device.wait_for(member.computing(), &hub.mark)?;
            member.device.wait_for(member.copying(), &hub.mark)?;
        }
        Ok(())
    }

    fn hub_follows(&self, mark: &Event, stream: Stream) -> Result<()> {
        let hub = &self.members[0];
        mark.record(stream)?;
        hub.device.wait_for(hub.computing(), mark)
    }
}
