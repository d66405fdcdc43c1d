function show(finding, number) {
  const slider = finding.querySelector('input');
  slider.value = number;
  finding.querySelectorAll('.step').forEach((step, index) => {
    step.hidden = index + 1 !== slider.valueAsNumber;
  });
}

addEventListener('input', ({target}) => show(target.closest('.finding'), target.value));

addEventListener('click', ({target}) => {
  if (target.dataset.move) {
    const finding = target.closest('.finding');
    show(finding, finding.querySelector('input').valueAsNumber + Number(target.dataset.move));
  } else if (target.hash) {
    document.getElementById(target.hash.slice(1))?.closest('details')?.setAttribute('open', '');
  }
});
