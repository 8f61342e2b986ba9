//! Amounts, rounded for reading.

pub fn bytes(size: f64) -> String {
    let units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];
    let power = ((size.max(1.0).log2() / 10.0) as usize).min(units.len() - 1);
    format!("{} {}", (size / 1024_f64.powi(power as i32) * 10.0).round() / 10.0, units[power])
}

/// With fewer decimals as it grows.
pub fn number(value: f64) -> String {
    let scale = match value {
        ..1.0 => 100.0,
        ..100.0 => 10.0,
        _ => 1.0,
    };
    ((value * scale).round() / scale).to_string()
}

/// `1h30m`, `45s`. Seconds are dropped from an hour on.
pub fn length_of_time(seconds: i64) -> String {
    let parts = [(seconds / 3600, 'h'), (seconds / 60 % 60, 'm'), (if seconds < 3600 { seconds % 60 } else { 0 }, 's')];
    let text: String = parts.iter().filter(|(count, _)| *count > 0).map(|(n, unit)| format!("{n}{unit}")).collect();
    if text.is_empty() { "0s".to_owned() } else { text }
}
