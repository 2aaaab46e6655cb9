//! Arm Ethos-U setups, and Vela's configuration files as Vela reads them.
