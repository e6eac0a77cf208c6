"""A layout of lanes as the searches see it: nodes by number, links, claims and motions."""
