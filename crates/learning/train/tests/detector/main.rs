mod checkpoint;
mod diagnostics;
mod guards;
mod model_file;
mod tables;
mod training;
