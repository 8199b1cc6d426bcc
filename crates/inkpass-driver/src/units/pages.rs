//! The parts of a job's report, from the workers that saw them.

use std::collections::BTreeMap;

use inkpass_report::{Origin, Record, Report};

use crate::child::Ended;
use crate::task::Step;

#[derive(Default)]
pub(crate) struct Records(BTreeMap<Step, (Record, Origin)>);

impl Records {
    /// Takes the record out of `ended`, if it has one.
    pub(crate) fn take(&mut self, step: Step, ended: &mut Ended, is_cached: bool) {
        let origin = match step {
            Step::Unit(_) if is_cached => Origin::CachedUnit,
            Step::Unit(_) => Origin::Unit,
            Step::First | Step::Last => Origin::Module,
        };
        self.0.extend(ended.record.take().map(|record| (step, (*record, origin))));
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn add_to(&self, report: &mut Report) {
        for (record, origin) in self.0.values() {
            report.add_record(record.clone(), *origin);
        }
    }
}
