"""The window, the command line, the chart renderer and the exports."""
