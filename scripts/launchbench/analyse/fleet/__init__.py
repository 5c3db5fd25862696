"""Many runs side by side: like machines, and the runs that stand out among them."""
