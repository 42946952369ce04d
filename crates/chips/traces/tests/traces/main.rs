mod arrays;
mod fuzz;
mod instruments;
mod preprocessing;
mod sets;
mod statistics;
mod support;
mod text;
