//! From what each check returns to one verdict and one ranked list.

use itertools::Itertools;
use laocoon_core::Verdict;

use super::contract::{Assessment, CLOSEST_CALLS, Check, Compared, Context, Decision, Ranking};
use crate::candidate::Candidate;
use crate::diagnostics::{ScanReason, ScanWarning};
use crate::proof::Reference;
use crate::result::{Calibration, Differences};

pub(crate) struct Conclusion<'a> {
    pub verdict: Verdict,
    pub reason: ScanReason,
    /// The most suspect first.
    pub suspects: Vec<Candidate>,
    pub closest_calls: Vec<Candidate>,
    pub calibration: Option<Calibration>,
    pub warnings: Vec<ScanWarning>,
    pub differences: Option<Differences>,
    pub reference: Option<Box<dyn Reference + 'a>>,
}

pub(crate) fn run<'a>(checks: &'a [Box<dyn Check + 'a>], context: Context<'a>) -> Conclusion<'a> {
    let mut rankings = Vec::new();
    let mut comparison = None;
    for check in checks {
        match check.run(context) {
            Some(Assessment::Ranked(ranking)) => rankings.push(ranking),
            Some(Assessment::Compared(compared)) => {
                let is_settled = compared.decision.verdict != Verdict::Inconclusive;
                comparison = Some(compared);
                if is_settled {
                    break;
                }
            }
            None => {}
        }
    }
    let mut conclusion = Conclusion::of_rankings(rankings, context.false_alarm);
    if let Some(compared) = comparison {
        conclusion.add_comparison(compared);
    }
    conclusion
}

fn p_value(candidate: &Candidate) -> f64 {
    candidate.p_value.unwrap_or(1.0)
}

impl<'a> Conclusion<'a> {
    /// The first ranking that has a doubt, or a provenance, speaks for all.
    fn of_rankings(rankings: Vec<Ranking>, false_alarm: f64) -> Self {
        let mut merged = Ranking::default();
        for ranking in rankings {
            merged.candidates.extend(ranking.candidates);
            merged.warnings.extend(ranking.warnings);
            merged.doubt = merged.doubt.or(ranking.doubt);
            merged.provenance = merged.provenance.or(ranking.provenance);
        }
        let ranked = merged.candidates.into_iter().sorted_by(|a, b| p_value(a).total_cmp(&p_value(b)));
        let least_p_value = ranked.as_slice().first().map_or(1.0, p_value);
        let (suspects, mut closest_calls): (Vec<_>, Vec<_>) =
            ranked.partition(|candidate| p_value(candidate) <= false_alarm);
        closest_calls.truncate(CLOSEST_CALLS);

        let (verdict, reason) = if !suspects.is_empty() {
            let gates = suspects.iter().map(|candidate| candidate.gates.len()).sum();
            (Verdict::Suspect, ScanReason::SuspectLogic { findings: suspects.len(), gates, golden: None })
        } else if let Some(doubt) = merged.doubt {
            (Verdict::Inconclusive, doubt)
        } else {
            (Verdict::Clear, ScanReason::NothingSuspect)
        };
        Self {
            verdict,
            reason,
            suspects,
            closest_calls,
            calibration: merged.provenance.map(|model| Calibration { p_value: least_p_value, false_alarm, model }),
            warnings: merged.warnings,
            differences: None,
            reference: None,
        }
    }

    /// Rankings may make a design suspect where a comparison could not decide, but never clear.
    fn add_comparison(&mut self, compared: Compared<'a>) {
        self.differences = Some(compared.differences);
        self.reference = Some(compared.reference);
        let Decision { verdict, reason, candidates } = compared.decision;
        if verdict == Verdict::Inconclusive
            && let ScanReason::SuspectLogic { golden, .. } = &mut self.reason
        {
            *golden = Some(Box::new(reason));
            return;
        }
        self.verdict = verdict;
        self.reason = reason;
        if verdict == Verdict::Suspect {
            self.suspects = candidates;
            self.closest_calls.clear();
        } else {
            self.suspects.clear();
            self.closest_calls = candidates;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ranking(p_values: &[f64], doubt: Option<ScanReason>) -> Ranking {
        let candidates = p_values.iter().map(|&p_value| Candidate { p_value: Some(p_value), ..Candidate::default() });
        Ranking { candidates: candidates.collect(), doubt, provenance: Some("a test".into()), warnings: Vec::new() }
    }

    #[test]
    fn the_candidates_of_all_rankings_make_one_list() {
        let rankings =
            vec![ranking(&[0.01, 0.3, 0.9], Some(ScanReason::SuspectIfSmaller)), ranking(&[0.001, 0.1, 0.5], None)];
        let conclusion = Conclusion::of_rankings(rankings, 0.02);
        assert_eq!(conclusion.verdict, Verdict::Suspect);
        assert_eq!(conclusion.suspects.iter().map(p_value).collect_vec(), [0.001, 0.01]);
        assert_eq!(conclusion.closest_calls.iter().map(p_value).collect_vec(), [0.1, 0.3, 0.5]);
        assert_eq!(conclusion.calibration.unwrap().p_value, 0.001);
    }

    #[test]
    fn a_doubt_of_any_ranking_withholds_clear() {
        let verdict = |doubt| Conclusion::of_rankings(vec![ranking(&[0.5], None), ranking(&[], doubt)], 0.02).verdict;
        assert_eq!(verdict(None), Verdict::Clear);
        assert_eq!(verdict(Some(ScanReason::NoGates)), Verdict::Inconclusive);
    }
}
