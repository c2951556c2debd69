mod errors;
mod external;
mod hazards;
mod output;
