mod clustering;
mod contract;
mod models;
mod selection;
mod synthetic;
mod validation;
