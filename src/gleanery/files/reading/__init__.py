"""Tables read from files, as people and their programs save them."""
