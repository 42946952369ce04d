//! Several channels or probe positions of the same chips, each screened by itself.

use itertools::Itertools;

use super::evidence::MOST_LOCATIONS;
use super::finding::MOST_SHOWN;
use super::result::{Evidence, TraceScreening, Window};
use crate::{ChipVerdict, FalseAlarmRate, Screening, Warning};

/// Screens each channel at its share of the false alarms, and joins the results. A chip gets its worst verdict, and its
/// locations begin with the channel where the difference is largest.
///
/// # Panics
/// If there is no channel.
pub fn screen_channels<E>(
    channels: &[&str],
    false_alarm: FalseAlarmRate,
    mut screen: impl FnMut(&str, FalseAlarmRate) -> Result<TraceScreening, E>,
) -> Result<TraceScreening, E> {
    let count = channels.len() as f64;
    let share = FalseAlarmRate::new(false_alarm.get() / count).unwrap_or(false_alarm);
    let mut results: Vec<_> = channels.iter().map(|channel| screen(channel, share)).try_collect()?;
    let has_one_unit = results.iter().map(|result| &result.info.unit).all_equal();
    let ids =
        results.iter().flat_map(|result| &result.screening.chips).map(|chip| chip.id.clone()).unique().collect_vec();
    let mut by_id = results
        .iter()
        .enumerate()
        .flat_map(|(channel, result)| {
            result.screening.chips.iter().enumerate().map(move |(place, chip)| (channel, place, chip))
        })
        .into_group_map_by(|(_, _, chip)| &chip.id);
    let mut chips = Vec::new();
    let mut evidence = Vec::new();
    for id in &ids {
        let mut seen = by_id.remove(id).unwrap_or_default();
        // P-values soon reach their floor, so they rank only what cannot be compared by size.
        let size = |chip| if has_one_unit { largest_amplitude(chip) } else { 0.0 };
        seen.sort_by(|(_, _, a), (_, _, b)| {
            a.verdict.cmp(&b.verdict).then(size(b).total_cmp(&size(a))).then(a.p_value.total_cmp(&b.p_value))
        });
        let (strongest, place, worst) = seen[0];
        seen.retain(|(_, _, chip)| chip.verdict == worst.verdict);
        // Each channel's first location, then each one's second.
        let locations = (0..MOST_LOCATIONS).cartesian_product(&seen).filter_map(|(rank, (channel, _, chip))| {
            Some(Window { channel: Some(channels[*channel].to_owned()), ..chip.locations.get(rank)?.clone() })
        });
        let p_value = seen.iter().map(|(_, _, chip)| count * chip.p_value).fold(1.0, f64::min);
        if let Some(curves) = results[strongest].evidence.iter().find(|curves| curves.chip == place) {
            evidence.push(Evidence {
                chip: chips.len(),
                channel: Some(channels[strongest].to_owned()),
                ..curves.clone()
            });
        }
        let locations = locations.take(MOST_LOCATIONS.max(channels.len())).collect();
        chips.push(ChipVerdict { p_value, locations, ..worst.clone() });
    }
    evidence.sort_by(|a, b| {
        let [a, b] = [&chips[a.chip], &chips[b.chip]];
        a.verdict.cmp(&b.verdict).then(a.p_value.total_cmp(&b.p_value))
    });
    evidence.truncate(MOST_SHOWN);
    let warnings = results.iter().flat_map(|result| result.screening.warnings.iter().cloned()).collect();
    let mut smallest_effects = Vec::new();
    for effect in results.iter().flat_map(|result| result.smallest_effects.iter().cloned()) {
        effect.widen(&mut smallest_effects);
    }
    Ok(TraceScreening {
        screening: Screening::new(chips, false_alarm, Warning::distinct(warnings)),
        smallest_effects,
        channels: channels.iter().map(|&channel| channel.to_owned()).collect(),
        evidence,
        ..results.swap_remove(0)
    })
}

/// Of the differences that are in the traces' unit.
fn largest_amplitude(chip: &ChipVerdict<Window>) -> f64 {
    let amplitude = |window: &Window| if window.is_ratio() { window.amplitude } else { Some(window.size.abs()) };
    chip.locations.iter().filter_map(amplitude).fold(0.0, f64::max)
}
