//! `run`, against a stand-in whose permission requests the tests make themselves.

mod menus;
mod server;
mod stand_in;
mod turn;
