//! The types that instruments store samples in.

use half::f16;
use serde::Serialize;

/// A stored sample.
pub trait Sample: bytemuck::Pod + Send + Sync {
    const TYPE: SampleType;

    fn widen(self) -> f64;
}

macro_rules! sample_types {
    ($($name:ident $type:ty, $widen:expr;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
        #[serde(rename_all = "lowercase")]
        pub enum SampleType { $($name),* }

        impl SampleType {
            pub fn bytes(self) -> usize {
                match self { $(Self::$name => size_of::<$type>()),* }
            }

            pub fn name(self) -> String {
                format!("{self:?}").to_lowercase()
            }
        }

        $(impl Sample for $type {
            const TYPE: SampleType = SampleType::$name;

            #[inline(always)]
            fn widen(self) -> f64 {
                $widen(self)
            }
        })*
    };
}

sample_types! {
    Int8 i8, f64::from;
    Uint8 u8, f64::from;
    Int16 i16, f64::from;
    Uint16 u16, f64::from;
    Int32 i32, f64::from;
    Uint32 u32, f64::from;
    Int64 i64, |value| value as f64;
    Uint64 u64, |value| value as f64;
    Float16 f16, f64::from;
    Float32 f32, f64::from;
    Float64 f64, f64::from;
}

/// Evaluates `$body` with `$T` standing for the Rust type of a [`SampleType`].
macro_rules! with_type {
    ($sample_type:expr, $T:ident => $body:expr) => {
        $crate::sample::with_type!(@ $sample_type, $T, $body, Int8 i8, Uint8 u8, Int16 i16, Uint16 u16, Int32 i32,
            Uint32 u32, Int64 i64, Uint64 u64, Float16 half::f16, Float32 f32, Float64 f64)
    };
    (@ $sample_type:expr, $T:ident, $body:expr, $($name:ident $type:ty),*) => {
        match $sample_type {
            $($crate::SampleType::$name => {
                type $T = $type;
                $body
            })*
        }
    };
}
pub(crate) use with_type;

impl SampleType {
    /// From NumPy's letter for the kind (`i`, `u` or `f`) and a size in bytes.
    pub(crate) fn of(kind: char, bytes: usize) -> Option<Self> {
        use SampleType::*;
        let choices: &[Self] = match kind {
            'i' => &[Int8, Int16, Int32, Int64],
            'u' => &[Uint8, Uint16, Uint32, Uint64],
            'f' => &[Float16, Float32, Float64],
            _ => &[],
        };
        choices.iter().copied().find(|choice| choice.bytes() == bytes)
    }

    pub(crate) fn kind(self) -> char {
        match self {
            Self::Int8 | Self::Int16 | Self::Int32 | Self::Int64 => 'i',
            Self::Uint8 | Self::Uint16 | Self::Uint32 | Self::Uint64 => 'u',
            Self::Float16 | Self::Float32 | Self::Float64 => 'f',
        }
    }
}

/// A physical value is `gain` times the stored sample, plus `offset`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Scale {
    pub gain: f64,
    pub offset: f64,
}

impl Default for Scale {
    fn default() -> Self {
        Self { gain: 1.0, offset: 0.0 }
    }
}

impl Scale {
    /// The same in a unit that is this many times smaller.
    pub(crate) fn times(self, factor: f64) -> Self {
        Self { gain: self.gain * factor, offset: self.offset * factor }
    }

    #[inline(always)]
    pub fn apply(self, sample: impl Sample) -> f64 {
        sample.widen() * self.gain + self.offset
    }
}

/// What instruments store in place of a sample.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Mark {
    Above,
    Below,
    Lost,
}

impl Mark {
    /// No measurement is this large, and every mark is.
    pub const LEAST: f64 = 9e31;

    /// Infinities, and the numbers that SCPI and Keysight reserve.
    pub fn of(value: f64) -> Option<Self> {
        const RESERVED: [(f64, Mark); 6] = [
            (9.9e37, Mark::Above),
            (-9.9e37, Mark::Below),
            (9.91e37, Mark::Lost),
            (99.999e36, Mark::Lost),
            (99.999e33, Mark::Above),
            (99.999e30, Mark::Below),
        ];
        match value {
            _ if value.abs() < Self::LEAST => None,
            f64::INFINITY => Some(Self::Above),
            f64::NEG_INFINITY => Some(Self::Below),
            _ if value.is_nan() => Some(Self::Lost),
            _ => RESERVED.into_iter().find(|(number, _)| (value / number - 1.0).abs() < 1e-6).map(|(_, mark)| mark),
        }
    }
}
