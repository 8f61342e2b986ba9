//! Arithmetic on doubles as if they were the decimal numbers that they print as, so that `1.1 + 2.2` is `3.3`.
//!
//! A number that is no whole count of billionths, as every quantity is, gets ordinary floating-point arithmetic.

use crate::syntax::kube::quantity::Quantity;

const ONE: i128 = 1_000_000_000;

/// The double that is nearest to so many billionths.
pub fn from_nanos(nanos: i128) -> f64 {
    format!("{nanos}e-9").parse().unwrap_or(f64::NAN)
}

fn nanos(number: f64) -> Option<i128> {
    Some(Quantity::parse(&number.to_string()).ok()?.nanos()).filter(|nanos| from_nanos(*nanos) == number)
}

fn exactly(a: f64, b: f64, operation: fn(i128, i128) -> Option<i128>) -> Option<f64> {
    operation(nanos(a)?, nanos(b)?).map(from_nanos)
}

fn without_remainder(dividend: i128, divisor: i128) -> Option<i128> {
    (dividend.checked_rem(divisor)? == 0).then(|| dividend / divisor)
}

pub fn add(a: f64, b: f64) -> f64 {
    exactly(a, b, i128::checked_add).unwrap_or(a + b)
}

pub fn subtract(a: f64, b: f64) -> f64 {
    exactly(a, b, i128::checked_sub).unwrap_or(a - b)
}

pub fn multiply(a: f64, b: f64) -> f64 {
    exactly(a, b, |a, b| without_remainder(a.checked_mul(b)?, ONE)).unwrap_or(a * b)
}

pub fn divide(a: f64, b: f64) -> f64 {
    exactly(a, b, |a, b| without_remainder(a.checked_mul(ONE)?, b)).unwrap_or(a / b)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thousandths_stay_exact() {
        let cores = |millis: i128| from_nanos(millis * 1_000_000);
        for (a, b) in (1..4000).step_by(37).flat_map(|a| (1..4000).step_by(91).map(move |b| (a, b))) {
            assert_eq!(add(cores(a), cores(b)), cores(a + b));
            assert_eq!(subtract(cores(a), cores(b)), cores(a - b));
            assert_eq!(multiply(cores(a), b as f64), cores(a * b));
            assert_eq!(divide(cores(a * b), b as f64), cores(a));
        }
    }

    #[test]
    fn other_numbers_get_the_usual_arithmetic() {
        assert_eq!(divide(1.0, 3.0), 1.0 / 3.0);
        assert_eq!(divide(1.0, 0.0), f64::INFINITY);
        assert_eq!(add(1e-12, 1e300), 1e300);
        assert!(add(f64::NAN, 1.0).is_nan());
    }
}
