"""One model of a site: its lanes, each kind of robot's states and motions, and what touches."""
