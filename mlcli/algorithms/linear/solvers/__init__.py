"""How the linear models find their weights, quickly and to many digits."""
