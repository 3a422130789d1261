//! The arithmetic of lengths.

/// The prime factors of `n`, smallest first, each as often as it divides.
pub fn prime_factors(mut n: u64) -> Vec<u64> {
    let mut primes = Vec::new();
    let mut trial = 2;
    while trial * trial <= n {
        if n.is_multiple_of(trial) {
            primes.push(trial);
            n /= trial;
        } else {
            trial += 1;
        }
    }
    primes.extend((n > 1).then_some(n));
    primes
}

/// Whether `n` has no prime factor above `limit`.
pub fn is_smooth(mut n: u64, limit: u64) -> bool {
    for trial in 2..=limit {
        while n.is_multiple_of(trial) {
            n /= trial;
        }
    }
    n == 1
}

/// The products of powers of `primes` that lie in `least..=most`.
pub fn products_between(primes: &[u64], least: u64, most: u64) -> Vec<u64> {
    let mut products = vec![1];
    for &prime in primes {
        let multiples = |n| std::iter::successors(Some(n), move |n| Some(n * prime));
        products =
            products.into_iter().flat_map(|n| multiples(n).take_while(|&n| n <= most)).collect();
    }
    products.retain(|&n| n >= least);
    products
}

/// `n` as a product of as few factors as `limit` allows, and at least `fewest`, largest first. Of
/// those products it is the one whose factors cost least. A prime above `limit` stands alone.
pub fn factorize(n: u64, fewest: usize, limit: u64, cost: impl Fn(u64) -> f64) -> Vec<u64> {
    let mut factors = prime_factors(n);
    let most = factors.len();
    factors.retain(|&prime| prime > limit);
    factors.reverse();
    let rest = n / factors.iter().product::<u64>();
    let divisors: Vec<_> = (2..=limit.min(rest))
        .rev()
        .filter(|&divisor| rest.is_multiple_of(divisor))
        .map(|divisor| (divisor, cost(divisor)))
        .collect();
    let (_, cheapest) = (fewest.min(most).saturating_sub(factors.len())..)
        .find_map(|count| cheapest_product(rest, count as u32, &divisors))
        .expect("the primes themselves are such a product");
    factors.extend(cheapest);
    factors
}

/// `count` of the `priced` numbers, which descend, whose product is `n`.
fn cheapest_product(n: u64, count: u32, priced: &[(u64, f64)]) -> Option<(f64, Vec<u64>)> {
    if count == 0 {
        return (n == 1).then(|| (0.0, Vec::new()));
    }
    (priced.iter().enumerate())
        .take_while(|(_, (factor, _))| factor.saturating_pow(count) >= n)
        .filter(|(_, (factor, _))| n.is_multiple_of(*factor))
        .filter_map(|(index, &(factor, cost))| {
            let (rest_cost, mut rest) = cheapest_product(n / factor, count - 1, &priced[index..])?;
            rest.insert(0, factor);
            Some((cost + rest_cost, rest))
        })
        .min_by(|a, b| a.0.total_cmp(&b.0))
}

/// The smallest number whose powers give every non-zero residue of `prime`, which is below 2^32.
pub fn primitive_root(prime: u64) -> u64 {
    let power = |base: u64, exponent: u64| {
        (0..u64::BITS).rev().fold(1, |power, bit| {
            power * power % prime * if exponent >> bit & 1 == 1 { base } else { 1 } % prime
        })
    };
    let factors = prime_factors(prime - 1);
    (1..prime)
        .find(|&root| factors.iter().all(|factor| power(root, (prime - 1) / factor) != 1))
        .expect("every prime has a primitive root")
}

/// The weight of each digit of a mixed-radix number whose first digit is the least significant.
pub fn rising_weights(radices: &[u64]) -> Vec<u64> {
    (0..radices.len()).map(|digit| radices[..digit].iter().product()).collect()
}

/// The weight of each digit of a mixed-radix number whose first digit is the most significant.
pub fn falling_weights(radices: &[u64]) -> Vec<u64> {
    (0..radices.len()).map(|digit| radices[digit + 1..].iter().product()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_factorization_has_the_fewest_factors_and_then_the_cheapest() {
        let balanced = |n, fewest, limit| factorize(n, fewest, limit, |factor| factor as f64);
        assert_eq!(balanced(4096, 1, 32), [16, 16, 16]);
        assert_eq!(balanced(1000, 1, 32), [10, 10, 10]);
        assert_eq!(balanced(2 * 17 * 41, 1, 16), [41, 17, 2]);
        assert_eq!(balanced(64, 2, 1024), [8, 8]);
        assert_eq!(balanced(1, 1, 16), []);
    }

    #[test]
    fn primitive_roots_are_the_known_ones() {
        assert_eq!([3, 7, 41, 191, 409, 65537].map(primitive_root), [2, 3, 6, 19, 21, 3]);
    }
}
