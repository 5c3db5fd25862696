"""What launches cost a traced program."""
