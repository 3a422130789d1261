//! The devices of a plan in this process, with the streams and events that order their work.

use crate::gpu::{Device, Event, OwnedStream, Result, Stream};

/// In a node of eight GPUs each has a link to every other, and a stream keeps only one link busy.
const MOST_LANES: usize = 7;

pub struct Member {
    pub device: &'static Device,
    computing: OwnedStream,
    lanes: Vec<Lane>,
    /// A wait keeps the recording that it saw, so one event serves for all.
    mark: Event,
}

/// A stream for copies.
struct Lane {
    copying: OwnedStream,
    /// Whether it has been given work since the team last met.
    is_busy: bool,
}

pub struct Team {
    pub members: Vec<Member>,
    /// The first member's device and computing stream, through which all meet.
    hub: (&'static Device, Stream),
    /// The device that the caller's stream belongs to, and an event there.
    home: (&'static Device, Event),
}

impl Member {
    fn new(device: &'static Device, team: &[&'static Device]) -> Result<Self> {
        let peers = team.iter().filter(|&&other| other != device).count();
        let lane = |_| Ok(Lane { copying: OwnedStream::new(device)?, is_busy: false });
        let lanes = (0..peers.clamp(1, MOST_LANES)).map(lane).collect::<Result<_>>()?;
        Ok(Self { device, computing: OwnedStream::new(device)?, lanes, mark: Event::new(device)? })
    }

    pub fn computing(&self) -> Stream {
        self.computing.stream()
    }

    pub fn lane_count(&self) -> usize {
        self.lanes.len()
    }

    /// A stream for a copy that follows what this member has been given to compute, and runs beside
    /// what it is given next. Successive numbers give different streams, while there are any.
    pub fn lane(&mut self, number: usize) -> Result<Stream> {
        self.mark.record(self.computing())?;
        let index = number % self.lanes.len();
        let lane = &mut self.lanes[index];
        self.device.wait_for(lane.copying.stream(), &self.mark)?;
        lane.is_busy = true;
        Ok(lane.copying.stream())
    }
}

impl Team {
    pub fn new(devices: &[&'static Device]) -> Result<Self> {
        let member = |&device| Member::new(device, devices);
        let members = devices.iter().map(member).collect::<Result<Vec<_>>>()?;
        let (hub, home) = ((members[0].device, members[0].computing()), Device::current()?);
        Ok(Self { members, hub, home: (home, Event::new(home)?) })
    }

    /// Orders the team's work after the caller's: that of its stream, or with none, that of every
    /// member's default stream.
    pub fn start(&self, callers: Stream) -> Result<()> {
        if callers == Stream::DEFAULT {
            for member in &self.members {
                order(&member.mark, Stream::DEFAULT, self.hub)?;
            }
        } else {
            order(&self.home.1, callers, self.hub)?;
        }
        self.release()
    }

    /// Orders the caller's later work after the team's. With no stream, that means waiting here.
    pub fn finish(&mut self, callers: Stream) -> Result<()> {
        if callers == Stream::DEFAULT {
            return self.wait();
        }
        let hand_over =
            |team: &Self| order(&team.members[0].mark, team.hub.1, (team.home.0, callers));
        self.gather().and_then(|()| hand_over(self)).inspect_err(|_| self.drain())
    }

    /// Makes every member's later work wait for the earlier work of all.
    pub fn barrier(&mut self) -> Result<()> {
        self.gather()?;
        self.release()
    }

    /// Makes the host wait for the work of all.
    pub fn wait(&mut self) -> Result<()> {
        self.gather()
            .and_then(|()| self.hub.0.synchronize(self.hub.1))
            .inspect_err(|_| self.drain())
    }

    /// Makes the host wait for the copies of all, and for no later arithmetic.
    pub fn wait_for_copies(&self) -> Result<()> {
        self.members.iter().try_for_each(|member| {
            member
                .lanes
                .iter()
                .try_for_each(|lane| member.device.synchronize(lane.copying.stream()))
        })
    }

    /// Waits without events, so that no work outlives a call that has failed.
    pub fn drain(&self) {
        for member in &self.members {
            let copying = member.lanes.iter().map(|lane| lane.copying.stream());
            for stream in copying.chain([member.computing()]) {
                _ = member.device.synchronize(stream);
            }
        }
    }

    fn gather(&mut self) -> Result<()> {
        for member in &mut self.members {
            order(&member.mark, member.computing(), self.hub)?;
            for lane in member.lanes.iter_mut().filter(|lane| lane.is_busy) {
                order(&member.mark, lane.copying.stream(), self.hub)?;
                lane.is_busy = false;
            }
        }
        Ok(())
    }

    fn release(&self) -> Result<()> {
        let mark = &self.members[0].mark;
        mark.record(self.hub.1)?;
        self.members.iter().try_for_each(|member| member.device.wait_for(member.computing(), mark))
    }
}

/// Makes the stream `later` wait for the work of `earlier`, whose device `mark` belongs to.
fn order(mark: &Event, earlier: Stream, (device, later): (&Device, Stream)) -> Result<()> {
    mark.record(earlier)?;
    device.wait_for(later, mark)
}
