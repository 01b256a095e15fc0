/-! ## The atoms of a certificate

Each is made of earlier ones, so they can be given their values in turn. -/

def Poly.before (n : Nat) : Poly → Bool := each (fun _ m => (m.all (·.blt n)).and') true

def Formula.before (n : Nat) : Formula → Bool
  | sign _ p => p.before n
  | truth _ => true
  | both _ a b => a.before n && b.before n

def Key.before (n : Nat) : Key → Bool
  | app _ args => args.all (Poly.before n)
  | ite test a b => test.before n && a.before n && b.before n

/-- The last atom comes first. -/
def table (floors : Bool) : List Key → Atoms
  | [] => ⟨[], 0⟩
  | key :: earlier =>
    let atoms := table floors earlier
    bif key.before earlier.length then
      ⟨(key, earlier.length) :: atoms.keys,
        bif key.integral floors atoms.integers then atoms.integers ||| 2 ^ earlier.length else atoms.integers⟩
    else atoms

section
variable {ρ σ : Nat → K} {n : Nat} (agree : ∀ i < n, σ i = ρ i)
include agree

theorem Poly.value_before (p : Poly) (h : p.before n) : p.value σ = p.value ρ := by
  have monomial (m : Monomial) (h : ∀ i ∈ m, i < n) : Monomial.value σ m = Monomial.value ρ m := by
    induction m <;> simp_all [Monomial.value]
  induction p with
  | nil => rfl
  | cons first rest ih =>
    rw [before, each_cons, Bool.and'_eq_and, Bool.and_eq_true] at h
    rw [value, value, ih h.2, monomial _ (by simpa using h.1)]

theorem Formula.holds_before (f : Formula) (h : f.before n) : f.holds σ ↔ f.holds ρ := by
  induction f with
  | sign s p => rw [holds, holds, Poly.value_before agree p h]
  | truth => rfl
  | both all => cases all <;> simp_all only [before, holds, Bool.and_eq_true, forall_const]

theorem Key.value_before (x : Point K) (key : Key) (h : key.before n) : key.value x σ = key.value x ρ := by
  cases key <;> simp only [before, Bool.and_eq_true, List.all_eq_true] at h
  · rw [value, value, List.map_congr_left fun p member => Poly.value_before agree p (h p member)]
  · simp only [value, Formula.holds_before agree _ h.1.1, Poly.value_before agree _ h.1.2, Poly.value_before agree _ h.2]
end

theorem table_right (x : Point K) (whole : AllWhole x.integers) (archimedean : floors = true → Archimedean K)
    (keys : List Key) : ∃ ρ : Nat → K, ∀ σ : Nat → K, (∀ i < keys.length, σ i = ρ i) → (table floors keys).Right x σ := by
  induction keys with
  | nil => exact ⟨fun _ => 0, fun _ _ => ⟨by simp [table], by simp [table]⟩⟩
  | cons key earlier ih =>
    obtain ⟨ρ, ih⟩ := ih
    refine ⟨fun i => if i = earlier.length then key.value x ρ else ρ i, fun σ extends_ρ => ?_⟩
    have agree : ∀ i < earlier.length, σ i = ρ i := by grind
    have right := ih σ agree
    rw [table]
    cases before : key.before earlier.length
    · exact right
    · have : key.value x σ = σ earlier.length := by rw [Key.value_before agree x key before]; grind
      have := Key.whole whole archimedean right.integers key
      exact ⟨by have := right.keys; grind, by have := right.integers; grind⟩
