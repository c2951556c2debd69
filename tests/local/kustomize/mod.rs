mod errors;
mod hazards;
mod output;
