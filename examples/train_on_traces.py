"""Train a detector on simulated power traces, and test it on other chips."""

import numpy as np
from sklearn.model_selection import GridSearchCV, StratifiedGroupKFold
from sklearn.pipeline import make_pipeline

import laocoon
from laocoon.estimators import Logistic, Selector, TracePreprocessor

traces = laocoon.simulate_traces(chips=24, infected=12, traces=30, samples=256, trojan_size=3, seed=1).lot
is_new = np.isin(np.asarray(traces.chip), [f"chip{number}" for number in range(17, 25)])
known, new = (
    laocoon.Traces(traces.values[rows], chip=np.asarray(traces.chip)[rows], label=np.asarray(traces.label)[rows])
    for rows in (~is_new, is_new)
)

# `train` keeps each chip on one side of every split, and writes a model file that the command line reads too.
model = laocoon.train(known, model="spectral-mixture", preprocess="align", output="traces.model", report="traces.html")
predictions = laocoon.predict(model, new).to_frame()
accuracy = (predictions["predicted"] == predictions["label"]).mean()
print(f"laocoon.train: {accuracy:.0%} of the new chips' traces are right")

# The same parts work in scikit-learn.
pipeline = make_pipeline(TracePreprocessor(steps="align,spectrum"), Selector(method="top-t"), Logistic())
search = GridSearchCV(pipeline, {"selector__count": [4, 32], "logistic__c": [0.1, 10]}, cv=StratifiedGroupKFold(4))
search.fit(known.values, known.label, groups=known.chip)
tuned = search.score(new.values, new.label)
print(f"GridSearchCV: {tuned:.0%} with {search.best_params_}")

assert min(accuracy, tuned) > 0.8
