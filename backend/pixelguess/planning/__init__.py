"""What a design will show, take and cost, before anyone is paid."""
