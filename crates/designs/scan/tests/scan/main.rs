mod anatomy;
mod golden;
mod proof;
mod support;
