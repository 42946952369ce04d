mod clustering;
mod contract;
mod models;
mod validation;
