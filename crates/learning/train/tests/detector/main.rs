mod checkpoint;
mod diagnostics;
mod guards;
mod model_file;
mod on_disk;
mod tables;
mod training;
