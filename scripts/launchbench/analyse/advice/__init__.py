"""The cost model behind `launchbench advise`: predict, fit, choose, and check."""
