"""What sites keep in a browser: cookies, local storage and session storage."""
