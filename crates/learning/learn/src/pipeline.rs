use laocoon_neural::TrainedNetwork;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::augment::{Augmenter, DEFAULT_STEPS};
use crate::contract::{Classifier, Learner, ScoreScale};
use crate::contrast::Contrast;
use crate::dataset::Dataset;
use crate::error::{Error, Result, consistent};
use crate::external::ExternalModel;
use crate::features::Features;
use crate::method::{Method, Model};
use crate::pca::{Components, Pca};
use crate::scaling::{Scaler, Scaling};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ClassWeight {
    /// Rows keep the weights that they came with.
    None,
    /// Every class gets the same total weight.
    #[default]
    Balanced,
    /// The same, after giving each group the weight of one row. Repeats of a few groups then no
    /// longer pass for plenty of evidence, and a penalty holds the model back accordingly.
    PerGroup,
}

/// A classifier and its preprocessing, fitted together so that no fold sees another's rows.
/// The steps run in the order of the fields.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pipeline {
    /// Add synthetic rows until the classes are of one size.
    pub augment: Option<Augmenter>,
    /// How long a GAN trains for that; by default [`DEFAULT_STEPS`].
    pub augment_steps: Option<usize>,
    /// Compare each row with this many nearest training rows, and learn from the comparison.
    pub contrast: Option<usize>,
    #[serde(default)]
    pub scaling: Scaling,
    pub pca: Option<Components>,
    #[serde(default)]
    pub class_weight: ClassWeight,
    #[serde(flatten)]
    pub method: Method,
}

impl Pipeline {
    /// Standardised columns and balanced classes.
    pub fn new(method: impl Into<Method>) -> Self {
        Self {
            augment: None,
            augment_steps: None,
            contrast: None,
            scaling: Scaling::Standard,
            pca: None,
            class_weight: ClassWeight::Balanced,
            method: method.into(),
        }
    }

    /// The method on the rows as they come.
    pub fn bare(method: impl Into<Method>) -> Self {
        Self { scaling: Scaling::None, class_weight: ClassWeight::None, ..Self::new(method) }
    }

    /// Every setting by name, and the method's name under `method`.
    pub fn settings(&self) -> Map<String, Value> {
        match serde_json::to_value(self) {
            Ok(Value::Object(settings)) => settings,
            _ => unreachable!("a struct becomes an object"),
        }
    }

    /// Changes one setting, given as a user types it: a number, a word, or `none`.
    pub fn with_setting(&self, name: &str, text: &str) -> Result<Self> {
        let mut settings = self.settings();
        let key = setting_key(name);
        if key == "method" || !settings.contains_key(&key) {
            let known = settings.keys().filter(|key| *key != "method").cloned().collect();
            return Err(Error::UnknownSetting { name: name.to_owned(), known });
        }
        let number = text
            .parse::<u64>()
            .ok()
            .map(Value::from)
            .or_else(|| text.parse().ok().and_then(serde_json::Number::from_f64).map(Value::Number));
        let mut with = |value| {
            settings.insert(key.clone(), value);
            serde_json::from_value(Value::Object(settings.clone()))
        };
        let changed = with(number.unwrap_or_else(|| text.into()))
            .or_else(|error| if text == "none" { with(Value::Null) } else { Err(error) });
        let changed: Self = changed.map_err(|error| Error::UnreadableSetting {
            name: name.to_owned(),
            value: text.to_owned(),
            cause: error.to_string(),
        })?;
        // An external classifier is not among the settings.
        Ok(if self.is_external() { Self { method: self.method.clone(), ..changed } } else { changed })
    }

    pub fn is_external(&self) -> bool {
        matches!(self.method, Method::External(_))
    }
}

/// `C` is `c`, and `max-depth` is `max_depth`. `max_features`, as other libraries call it, is `max_columns`.
pub(crate) fn setting_key(name: &str) -> String {
    let key = name.to_lowercase().replace('-', "_");
    if key == "max_features" { "max_columns".to_owned() } else { key }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Step {
    Contrast(Contrast),
    Scale(Scaler),
    Pca(Pca),
}

impl Step {
    fn apply(&self, features: &Features) -> Result<Features<'static>> {
        match self {
            Self::Contrast(contrast) => contrast.apply(features),
            Self::Scale(scaler) => scaler.apply(features),
            Self::Pca(pca) => pca.apply(features),
        }
    }

    /// The columns that go in, and those that come out.
    fn widths(&self) -> (usize, usize) {
        match self {
            Self::Contrast(contrast) => (contrast.columns(), contrast.columns()),
            Self::Scale(scaler) => (scaler.columns(), scaler.columns()),
            Self::Pca(pca) => (pca.columns(), pca.components()),
        }
    }

    fn check(&self) -> Result<()> {
        match self {
            Self::Contrast(contrast) => contrast.check(),
            Self::Scale(scaler) => scaler.check(),
            Self::Pca(pca) => pca.check(),
        }
    }
}

/// A fitted [`Pipeline`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FittedPipeline {
    steps: Vec<Step>,
    model: Model,
}

impl From<TrainedNetwork> for FittedPipeline {
    fn from(network: TrainedNetwork) -> Self {
        Self { steps: Vec::new(), model: network.into() }
    }
}

impl From<ExternalModel> for FittedPipeline {
    fn from(model: ExternalModel) -> Self {
        Self { steps: Vec::new(), model: model.into() }
    }
}

impl FittedPipeline {
    /// The model, if it is a network.
    pub fn network(&self) -> Option<&TrainedNetwork> {
        if let Model::TrainedNetwork(network) = &self.model { Some(network) } else { None }
    }

    fn prepare<'a>(&self, features: &'a Features) -> Result<Features<'a>> {
        self.steps.iter().try_fold(features.borrowed(), |features, step| step.apply(&features))
    }
}

impl Learner for Pipeline {
    type Model = FittedPipeline;

    fn fit(&self, data: &Dataset, seed: u64) -> Result<FittedPipeline> {
        let steps = self.augment_steps.unwrap_or(DEFAULT_STEPS);
        let augmented = self.augment.map(|augmenter| augmenter.balance(data, steps, seed)).transpose()?.flatten();
        let data = augmented.as_ref().unwrap_or(data);
        let mut steps = Vec::new();
        let mut features = data.features().borrowed();
        if let Some(neighbours) = self.contrast {
            let (contrast, contrasts) = Contrast::fit(data, neighbours)?;
            features = contrasts;
            steps.push(Step::Contrast(contrast));
        }
        if self.scaling != Scaling::None {
            let scaler = Scaler::of(self.scaling, &features);
            features = scaler.apply(&features)?;
            steps.push(Step::Scale(scaler));
        }
        if let Some(keep) = self.pca {
            let pca = Pca::of(&features, keep)?;
            features = pca.apply(&features)?;
            steps.push(Step::Pca(pca));
        }
        let prepared = match self.class_weight {
            ClassWeight::None => data.with_features(features)?,
            ClassWeight::Balanced => data.with_features(features)?.balanced()?,
            ClassWeight::PerGroup => data.with_features(features)?.one_weight_per_group()?.balanced()?,
        };
        Ok(FittedPipeline { steps, model: self.method.fit(&prepared, seed)? })
    }
}

impl Classifier for FittedPipeline {
    fn columns(&self) -> usize {
        self.steps.first().map_or(self.model.columns(), |step| step.widths().0)
    }

    fn classes(&self) -> usize {
        self.model.classes()
    }

    fn scale(&self) -> ScoreScale {
        self.model.scale()
    }

    fn raw_scores(&self, features: &Features) -> Result<Vec<f64>> {
        self.model.raw_scores(&self.prepare(features)?)
    }

    fn unfamiliar(&self, features: &Features) -> Result<Vec<usize>> {
        features.require_columns(self.columns())?;
        // No other model can tell unfamiliar rows, and the steps are not free.
        if matches!(self.model, Model::Families(_)) {
            self.model.unfamiliar(&self.prepare(features)?)
        } else {
            Ok(Vec::new())
        }
    }

    fn check(&self) -> Result<()> {
        self.steps.iter().try_for_each(Step::check)?;
        self.model.check()?;
        let inputs = self.steps.iter().map(|step| step.widths().0).chain([self.model.columns()]).skip(1);
        consistent(
            self.steps.iter().zip(inputs).all(|(step, next)| step.widths().1 == next),
            "its steps do not fit each other",
        )
    }

    /// None after PCA, whose components are not the user's columns.
    fn importance(&self) -> Option<Vec<f64>> {
        let has_pca = self.steps.iter().any(|step| matches!(step, Step::Pca(_)));
        if has_pca { None } else { self.model.importance() }
    }
}
