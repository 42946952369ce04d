//! Attacks on a trained model, and on the default screen.

use laocoon_learn::attack::SuccessCurve;
use laocoon_simulate::rings::ScreenAttack;
use laocoon_train::{Hardening, Robustness};

use crate::{Cell, Chart, DataTable, Document, Report, Series, Tone, percent, significant};

const CURVE_POINTS: usize = 200;

pub fn success_line(name: &str, curve: &SuccessCurve) -> Series {
    let budgets = curve.distances.iter().rev().step_by(curve.distances.len() / CURVE_POINTS + 1).rev();
    Series::line(name, std::iter::once(&0.0).chain(budgets).map(|&budget| (budget, curve.success(budget))))
}

fn attacks(robustness: &Robustness) -> [(&'static str, &SuccessCurve); 4] {
    [
        ("examples made for the first model", &robustness.replayed),
        ("examples made for a surrogate", &robustness.transferred),
        ("a fresh Algorithm 2", &robustness.sign_steps),
        ("a fresh boundary search", &robustness.boundary_search),
    ]
}

impl Report for Hardening {
    fn document(&self) -> Document {
        let [before, after] =
            [&self.before, &self.after].map(|robustness| robustness.boundary_search.success(self.budget));
        let alarms = [&self.before, &self.after].map(|robustness| percent(robustness.false_positive_rate));
        let headline = format!(
            "Under a fresh attack {} of the Trojans pass before hardening and {} after; false alarms go from {} to {}.",
            percent(before),
            percent(after),
            alarms[0],
            alarms[1]
        );
        let chart = |robustness| {
            let chart = Chart::new("Budget, in standard deviations", "Trojans that pass")
                .y_range(0.0, 1.02)
                .with(Series::dashed("budget", [(self.budget, 0.0), (self.budget, 1.0)]));
            attacks(robustness).into_iter().fold(chart, |chart, (name, curve)| chart.with(success_line(name, curve)))
        };
        Document::new(format!("Hardening `{}`", self.model))
            .headline(Tone::Neutral, headline)
            .facts([
                ("Model", self.model.clone()),
                (
                    "Tested on",
                    format!(
                        "{} rows, split from the rest by {}; {} Trojan rows attacked",
                        self.tested_rows, self.data.split_by, self.before.sign_steps.attacked
                    ),
                ),
                ("Budget", format!("{} standard deviations, over all columns", significant(self.budget, 3))),
                ("Hardened with", format!("{} adversarial rows", self.adversarial_rows)),
            ])
            .table(self.csv())
            .figure("Before hardening.", chart(&self.before))
            .figure("After hardening.", chart(&self.after))
            .warnings(&self.warnings.worded())
    }

    fn csv(&self) -> DataTable {
        let both = [&self.before, &self.after];
        let mut table = DataTable::new(["figure", "before", "after"]);
        let mut add = |name: String, [before, after]: [Cell; 2]| table.push([name.into(), before, after]);
        add("Trojans found".to_owned(), both.map(|robustness| Cell::percent(robustness.true_positive_rate)));
        add("false alarms".to_owned(), both.map(|robustness| Cell::percent(robustness.false_positive_rate)));
        for (place, (name, _)) in attacks(&self.before).into_iter().enumerate() {
            add(
                format!("pass with {name}"),
                both.map(|robustness| Cell::percent(attacks(robustness)[place].1.success(self.budget))),
            );
        }
        add(
            "budget that passes half".to_owned(),
            both.map(|robustness| robustness.boundary_search.budget_for(0.5).unwrap_or(f64::NAN).into()),
        );
        table
    }
}

impl Report for ScreenAttack {
    fn document(&self) -> Document {
        let chips = if self.simulated_chips { "simulated chips" } else { "the chips given" };
        Document::new("The largest Trojans that hide from the default method")
            .paragraph(format!(
                "Simulated Trojans in {chips}, screened against {} golden chips at a false-alarm rate of {}. At these sizes half are still called clear.",
                self.golden_chips, self.false_alarm
            ))
            .table(self.csv())
    }

    fn csv(&self) -> DataTable {
        DataTable::new(["shape", "activity", "peak slowing %", "peak drop mV", "mean slowing %"]).with_rows(
            self.hidden.iter().map(|hidden| {
                let sizes = [hidden.peak_percent, hidden.peak_millivolts, hidden.mean_percent]
                    .map(|size| Cell::shown_as(size, significant(size, 2)));
                [(&hidden.shape.name).into(), Cell::percent(hidden.shape.activity)].into_iter().chain(sizes)
            }),
        )
    }
}
