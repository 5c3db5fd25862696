"""`launchbench report`: one document, and the forms that it is written in."""
