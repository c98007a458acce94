//! The learning curve's geometry, in a 360 by 170 box.

use pac_engine::text::{counted, grouped, rate};
use pac_runtime::__protocol::CurvePoint;

const LEFT: f64 = 36.0;
const RIGHT: f64 = 350.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = 136.0;

/// A point of the chart, with its label.
pub struct Dot {
    pub x: f64,
    pub y: f64,
    pub text: String,
}

/// A learning curve, as the points and axis labels that the page draws.
pub struct Chart {
    pub points: Vec<Dot>,
    pub scores: Vec<Dot>,
    pub executions: Vec<Dot>,
    pub threshold: Dot,
}

impl Chart {
    pub fn new(curve: &[CurvePoint], threshold: f64) -> Option<Self> {
        let most = curve.iter().map(|point| point.executions).max()?.max(1);
        let lowest = curve.iter().map(|point| point.bcr).fold(threshold, f64::min);
        let floor = if lowest < 0.5 { 0.0 } else { 0.5 };
        let dot = |executions: usize, score: f64, text| Dot {
            x: (LEFT + (RIGHT - LEFT) * executions as f64 / most as f64).round(),
            y: (BOTTOM - (BOTTOM - TOP) * (score - floor) / (1.0 - floor)).round(),
            text,
        };
        let point = |point: &CurvePoint| {
            let (runs, states) =
                (counted(point.executions, "sequence"), counted(point.states, "state"));
            dot(point.executions, point.bcr, format!("{}: {states} from {runs}", rate(point.bcr)))
        };
        Some(Self {
            points: curve.iter().map(point).collect(),
            scores: [floor, (floor + 1.0) / 2.0, 1.0].map(|s| dot(0, s, format!("{s:.2}"))).into(),
            executions: [0, most].map(|runs| dot(runs, floor, grouped(runs))).into(),
            threshold: dot(most, threshold, format!("needed: {}", rate(threshold))),
        })
    }
}
