/-! ## Polynomials

This is the workbench's kernel again, with a proof that it is right. `ρ` gives each atom its value. -/

section
open Lean.Grind Lean.Grind.Field.NormNum
variable (ρ : Nat → K)

/-! Lean's kernel is an interpreter. Shortcuts for integers, and comparisons without proofs, halve its work. -/

def plus (a b : Rat) : Rat := Bool.rec (a + b) (.ofInt (a.num.add b.num)) ((a.den.mul b.den).beq 1)
def times (a b : Rat) : Rat := Bool.rec (a * b) (.ofInt (a.num.mul b.num)) ((a.den.mul b.den).beq 1)

theorem integers_of (a b : Rat) (h : (a.den.mul b.den).beq 1) : ∃ m n : Int, a = m ∧ b = n :=
  have one := Nat.eq_of_beq_eq_true h
  ⟨a.num, b.num, Rat.ext rfl (Nat.eq_one_of_mul_eq_one_right one), Rat.ext rfl (Nat.eq_one_of_mul_eq_one_left one)⟩

theorem plus_eq (a b) : plus a b = a + b := by
  unfold plus
  cases h : (a.den.mul b.den).beq 1
  · rfl
  · obtain ⟨m, n, rfl, rfl⟩ := integers_of a b h; exact Rat.intCast_add m n
theorem times_eq (a b) : times a b = a * b := by
  unfold times
  cases h : (a.den.mul b.den).beq 1
  · rfl
  · obtain ⟨m, n, rfl, rfl⟩ := integers_of a b h; exact Rat.intCast_mul m n

/-- Atoms, the greatest first. -/
abbrev Monomial := List Nat
/-- Coefficients that are not 0, in the order of their monomials. -/
abbrev Poly := List (Rat × Monomial)

theorem ofRat_int (n : Int) : (ofRat n : K) = n := (intCast_eq n).symm
theorem ofRat_zero : (ofRat 0 : K) = 0 := (ofNat_eq 0).symm
theorem ofRat_one : (ofRat 1 : K) = 1 := (ofNat_eq 1).symm

theorem ofRat_pos {c : Rat} (h : 0 < c) : 0 < (ofRat c : K) := by
  have : 0 < c.num := by simpa [Rat.lt_iff] using h
  rw [ofRat, Field.div_eq_mul_inv]
  exact OrderedRing.mul_pos (OrderedRing.pos_intCast_of_pos _ this)
    (Field.IsOrdered.inv_pos_iff.mpr (OrderedRing.pos_natCast_of_pos _ c.den_pos))

theorem ofRat_lt (a b : Rat) : (ofRat a : K) < ofRat b ↔ a < b := by
  have := @ofRat_pos K _ (a - b)
  have := @ofRat_pos K _ (b - a)
  simp only [ofRat_sub] at *
  by_cases a = b <;> grind

theorem ofRat_le (a b : Rat) : (ofRat a : K) ≤ ofRat b ↔ a ≤ b := by have := ofRat_lt (K := K) b a; grind

def Monomial.value : Monomial → K
  | [] => 1
  | atom :: rest => ρ atom * value rest

def Monomial.insert (atom : Nat) : Monomial → Monomial
  | [] => [atom]
  | first :: rest => bif first.ble atom then atom :: first :: rest else first :: insert atom rest

def Monomial.mul (m n : Monomial) : Monomial := m.foldr insert n

def Monomial.order (m : Monomial) : Monomial → Ordering :=
  m.rec (fun n => n.rec .eq fun _ _ _ => .lt) fun a _ order n =>
    n.rec .gt fun b n _ => (a.beq b).rec ((a.ble b).rec .gt .lt) (order n)

theorem Monomial.value_insert (m) : value ρ (insert atom m) = ρ atom * value ρ m := by
  induction m <;> grind [insert, value]
theorem Monomial.value_mul (m n) : value ρ (mul m n) = value ρ m * value ρ n := by
  induction m <;> grind [mul, value, value_insert]
theorem Monomial.eq_of_order (m n) : order m n = .eq → m = n := by
  induction m generalizing n with
  | nil => cases n <;> simp [order]
  | cons a m ih =>
    obtain _ | ⟨b, n⟩ := n
    · simp [order]
    · show Bool.rec (motive := fun _ => Ordering) (Bool.rec .gt .lt (a.ble b)) (order m n) (a.beq b) = .eq → _
      cases same : a.beq b
      · cases a.ble b <;> simp
      · exact fun h => by rw [ih n h, Nat.eq_of_beq_eq_true same]

namespace Poly

def value : Poly → K
  | [] => 0
  | (c, m) :: rest => ofRat c * Monomial.value ρ m + value rest

def one : Poly := [(1, [])]
def constant (c : Rat) : Poly := bif c.num.beq' 0 then [] else [(c, [])]

/-- Adds `c m` and, by `next`, the terms that come after it. -/
def merge (c : Rat) (m : Monomial) (next : Poly → Poly) (q : Poly) : Poly :=
  q.rec ((c, m) :: next []) fun first rest later => first.rec fun d n =>
    (Monomial.order m n).rec
      ((c, m) :: next (first :: rest))
      (((plus c d).num.beq' 0).rec ((plus c d, m) :: next rest) (next rest))
      (first :: later)

def each (f : Rat → Monomial → α → α) (last : α) (p : Poly) : α := p.rec last fun first _ rest => first.rec (f · · rest)
def add (p q : Poly) : Poly := each merge (fun q => q) p q
def scale (c : Rat) : Poly → Poly := each (fun d m rest => (times c d, m) :: rest) []
def neg : Poly → Poly := scale (.ofInt (.negSucc 0))
def mul (p q : Poly) : Poly := each (fun c m => add (each (fun d n rest => (times c d, Monomial.mul m n) :: rest) [] q)) [] p

def same (p : Poly) : Poly → Bool :=
  each (fun c m same q => q.rec false fun first rest _ => first.rec fun d n =>
    (Monomial.order m n).rec false (((c.num.beq' d.num).and' (c.den.beq d.den)).and' (same rest)) false) List.isEmpty p
def pow (p : Poly) : Nat → Poly
  | 0 => constant 1
  | n + 1 => mul p (pow p n)

def varying : Poly → Poly
  | (_, []) :: rest => rest
  | p => p
def offset : Poly → Rat
  | (c, []) :: _ => c
  | _ => 0

/-- The positive factor that makes the coefficients coprime integers. -/
def clearing (p : Poly) : Rat :=
  mkRat (.ofNat (each (fun c _ n => Nat.mul n (c.den.div (c.den.gcd n))) 1 p).pred.succ)
    (each (fun c _ n => c.num.natAbs.gcd n) 0 p).pred.succ

def primitive (p : Poly) : Bool := (each (fun c _ => c.num.natAbs.gcd) 0 p).beq 1

/-- `integers` has a bit for each atom that is a whole number. -/
def wholeAtoms (integers : Nat) (m : Monomial) : Bool := m.rec true fun i _ rest => (integers.testBit i).and' rest
def integral (integers : Nat) : Poly → Bool := each (fun c m => ((c.den.beq 1).and' (wholeAtoms integers m)).and') true

theorem each_nil : each f last [] = last := rfl
theorem each_cons : each f last (first :: p) = f first.1 first.2 (each f last p) := rfl

theorem eq_of_same (p q) : same p q → p = q := by
  induction p generalizing q with
  | nil => simp [same, each_nil]
  | cons first p ih =>
    obtain _ | ⟨⟨d, n⟩, q⟩ := q
    · nofun
    · have := Monomial.eq_of_order first.2 n
      have := @Rat.ext first.1 d
      rw [same, each_cons, ← same]
      cases order : Monomial.order first.2 n <;> simp [order] <;> grind

theorem value_constant (c) : value ρ (constant c) = ofRat c := by
  grind [constant, value, Monomial.value, ofRat_zero, Int.beq'_eq, Rat.num_eq_zero]

theorem value_merge (x : K) (h : ∀ q, value ρ (next q) = x + value ρ q) (q) :
    value ρ (merge c m next q) = ofRat c * Monomial.value ρ m + x + value ρ q := by
  induction q with
  | nil => simp only [merge, value, h]; grind
  | cons first rest ih =>
    obtain ⟨d, n⟩ := first
    simp only [merge, plus_eq] at ih ⊢
    cases order : Monomial.order m n
    case lt | gt => simp only [value, h, ih]; grind
    cases Monomial.eq_of_order _ _ order
    cases zero : (c + d).num.beq' 0
    · simp only [value, h, ofRat_add]; grind
    · have := congrArg (ofRat (α := K)) (Rat.num_eq_zero.mp (by simpa using zero : (c + d).num = 0))
      simp only [ofRat_add, ofRat_zero, value, h] at this ⊢
      grind

theorem value_add (p q) : value ρ (add p q) = value ρ p + value ρ q := by
  induction p generalizing q with
  | nil => simp only [add, each_nil, value]; grind
  | cons _ _ ih => exact value_merge ρ _ ih q

theorem value_scale (c p) : value ρ (scale c p) = ofRat c * value ρ p := by
  induction p <;> simp_all only [scale, each_nil, each_cons, times_eq, value, ofRat_mul] <;> grind
theorem value_neg (p) : value ρ (neg p) = -value ρ p := by
  rw [neg, value_scale, show Rat.ofInt (.negSucc 0) = -1 from rfl, ofRat_neg, ofRat_one]; grind

theorem value_mul (p q) : value ρ (mul p q) = value ρ p * value ρ q := by
  have row (c m) : value ρ (each (fun d n rest => (times c d, Monomial.mul m n) :: rest) [] q) =
      ofRat c * Monomial.value ρ m * value ρ q := by
    induction q <;> simp_all only [each_nil, each_cons, times_eq, value, ofRat_mul, Monomial.value_mul] <;> grind
  induction p <;> simp_all only [mul, each_nil, each_cons, value, value_add] <;> grind

theorem value_pow (p n) : value ρ (pow p n) = value ρ p ^ n := by
  induction n <;> simp_all only [pow, value_constant, ofRat_one, value_mul, Semiring.pow_succ] <;> grind

theorem value_apart (p) : value ρ p = value ρ (varying p) + ofRat (offset p) := by
  obtain _ | ⟨⟨c, _ | _⟩, rest⟩ := p <;> simp only [varying, offset, value, Monomial.value, ofRat_zero] <;> grind

theorem value_fixed (h : (varying p).isEmpty) : value ρ p = ofRat (offset p) := by
  rw [value_apart, List.isEmpty_iff.mp h, value]; grind

theorem clearing_pos (p) : 0 < (ofRat (clearing p) : K) := by
  rw [clearing, Rat.mkRat_eq_div, Rat.div_def]
  exact ofRat_pos (Rat.mul_pos (Rat.intCast_pos.mpr (Int.natCast_succ_pos _))
    (Rat.inv_pos.mpr (Rat.natCast_pos.mpr (Nat.succ_pos _))))

theorem whole {integers : Nat} (known : ∀ i, integers.testBit i → Whole (ρ i)) (p) (h : integral integers p) :
    Whole (value ρ p) := by
  have monomial (m : Monomial) (h : wholeAtoms integers m) : Whole (Monomial.value ρ m) := by
    induction m with
    | nil => exact ⟨1, Ring.intCast_one.symm⟩
    | cons i m ih =>
      have : (integers.testBit i).and' (wholeAtoms integers m) := h
      exact (known i (by simp_all)).mul (ih (by simp_all))
  induction p with
  | nil => exact .zero
  | cons first rest ih =>
    rw [integral, each_cons, Bool.and'_eq_and, Bool.and'_eq_and, Bool.and_eq_true, Bool.and_eq_true] at h
    have coefficient : first.1 = first.1.num := Rat.ext rfl (Nat.eq_of_beq_eq_true h.1.1)
    exact (Whole.mul ⟨_, by rw [← ofRat_int, ← coefficient]⟩ (monomial _ h.1.2)).add (ih h.2)

end Poly

end
