"""What ops and engineers take out: trends and the rollups behind them, alerts, and exports."""
