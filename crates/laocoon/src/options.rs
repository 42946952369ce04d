//! Each option's name, type, help and default stand once, in an [`options!`] block. Interfaces read them from there.

use serde::Serialize;
use serde::de::DeserializeOwned;

/// The options of a command, or a group of them that several commands share.
///
/// In the serialised form any option may be left out, and an unknown one is refused.
pub trait Options: Default + Serialize + DeserializeOwned {
    /// Every option, those of its groups too. No two share a name.
    fn described() -> Vec<Described>;
}

/// What an interface shows of an option.
#[derive(Clone, Debug)]
pub struct Described {
    /// The fields that lead to it, outermost first.
    pub groups: Vec<&'static str>,
    pub name: &'static str,
    pub help: String,
    /// The values that it takes, if they can be listed.
    pub choices: Vec<&'static str>,
}

/// Declares a struct of options as `name: Type = default`, optionally `=> choices`, and then its groups.
macro_rules! options {
    (
        $(#[doc = $about:literal])+
        pub struct $type:ident {$(
            $(#[doc = $help:literal])+
            $(#[serde($($serde:tt)+)])?
            $name:ident: $kind:ty = $default:expr $(=> $choices:expr)?,
        )*}
        $(with { $($group:ident: $group_type:ty),+ $(,)? })?
    ) => {
        $(#[doc = $about])+
        #[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct $type {
            $($(#[doc = $help])+ $(#[serde($($serde)+)])? pub $name: $kind,)*
            $($(pub $group: $group_type,)+)?
        }

        impl Default for $type {
            fn default() -> Self {
                Self { $($name: $default,)* $($($group: Default::default(),)+)? }
            }
        }

        impl $crate::options::Options for $type {
            fn described() -> Vec<$crate::options::Described> {
                let own: Vec<$crate::options::Described> = vec![$($crate::options::Described {
                    groups: Vec::new(),
                    name: stringify!($name),
                    help: concat!($($help),+).trim().trim_end_matches('.').to_owned(),
                    choices: std::iter::empty()$(.chain($choices))?.collect(),
                }),*];
                [own, $($($crate::options::grouped::<$group_type>(stringify!($group))),+)?].concat()
            }
        }
    };
}
pub(crate) use options;

pub(crate) fn grouped<T: Options>(group: &'static str) -> Vec<Described> {
    let mut described = T::described();
    described.iter_mut().for_each(|option| option.groups.insert(0, group));
    described
}
