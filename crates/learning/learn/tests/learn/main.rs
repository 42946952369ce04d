mod clustering;
mod contract;
mod models;
mod synthetic;
mod validation;
