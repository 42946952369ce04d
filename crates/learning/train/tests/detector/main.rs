mod checkpoint;
mod guards;
mod model_file;
mod tables;
mod training;
