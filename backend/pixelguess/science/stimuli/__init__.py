"""What is shown: grey levels, masks, bands of coefficients and the control picture."""
