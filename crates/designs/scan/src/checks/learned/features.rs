//! A struct of features, which model files refer to by name.

/// A feature's name in model files, where that is not its field's.
macro_rules! name_in_files {
    ($name:ident) => {
        stringify!($name)
    };
    ($name:ident $in_files:literal) => {
        $in_files
    };
}

macro_rules! features {
    ($features:ident: $($(#[$doc:meta])* $name:ident $(as $in_files:literal)?,)*) => {
        /// Model files name the features that they use, so one may be added here, but none changed or removed.
        #[derive(Clone, Debug, Default)]
        pub struct $features {
            $($(#[$doc])* pub $name: f64,)*
        }

        impl $features {
            pub const NAMES: &[&str] = &[$($crate::checks::learned::features::name_in_files!($name $($in_files)?)),*];

            /// Rounded, so that the order in which a sum was taken cannot tip a comparison.
            pub fn values(&self) -> Vec<f64> {
                [$(self.$name),*].map(|value| (value * 256.0).round() / 256.0).to_vec()
            }
        }
    };
}

pub(crate) use {features, name_in_files};
