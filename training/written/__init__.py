"""Trojans written one by one into real RTL, as labelled designs on which to measure `scan`.

A set is a folder here, with a folder for each host: `host.toml` says where the host's code is, and every other
file is one Trojan, as edits. None of the hosts' code is kept here. A language model wrote and labelled the Trojans,
without sight of `scan` or `insert`. They elaborate; most have not been seen to act in a simulation.

`sealed` is only ever scored, so train and calibrate on none of its projects. `development` shares no project with it.

`peripherals` is to train on. Its hosts are small, model-written and kept here whole, so they have no `host.toml`.
"""
