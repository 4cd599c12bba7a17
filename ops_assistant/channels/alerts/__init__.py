"""Alerts from Alertmanager and Grafana, which reach people already investigated."""
