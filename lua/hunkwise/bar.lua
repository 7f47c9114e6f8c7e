-- The window bar: which change this is, what is contradicted, and how much is left to view.
local panes = require("hunkwise.panes")
local progress = require("hunkwise.progress")
local screen = require("hunkwise.screen")

local M = {}

local EXPRESSION = "%{%v:lua.require'hunkwise.bar'.text()%}"

---@alias hunkwise.Fact { [1]: string, [2]: string, short?: string } Text and highlight group.

---@param review table
---@return hunkwise.Fact
local function left(review)
  local count = review.total - review.viewed
  if count == 0 then
    return { ("✓ all %d viewed"):format(review.total), "HunkwiseViewed" }
  end
  local short = ("%d left"):format(count)
  return { ("%d of %d left"):format(count, review.total), "WinBar", short = short }
end

---@param file? table
---@return hunkwise.Fact[]
local function file_facts(file)
  local facts = {}
  if file and file.verdict == "contradicted" then
    table.insert(facts, { "✗ contradicted", "HunkwiseContradicted", short = "✗" })
  end
  if file and file.viewed then
    table.insert(facts, { "✓ viewed", "HunkwiseViewed", short = "✓" })
  end
  return facts
end

---The upgrade, or the commit that a line is in.
---@param review table
---@param line integer
---@return string
local function subject(review, line)
  local name = review.title
  for index, commit in ipairs(review.commits) do
    if index == 1 or commit.line <= line then
      local has_number = #review.commits == 1 or commit.label:find("%[.*%d/%d.*%]")
      name = (has_number and "" or ("%d/%d "):format(index, #review.commits)) .. commit.label
    end
  end
  return name ~= "" and name or "Changed files"
end

---@param name fun(columns: integer): string
---@param facts hunkwise.Fact[] They are abbreviated, from the last, before the name is cut.
---@return string
local function lay_out(name, facts)
  local function room()
    return vim.iter(facts):fold(vim.fn.winwidth(0), function(columns, fact)
      return columns - screen.width(fact[1]) - 2
    end)
  end
  for index = #facts, 1, -1 do
    if screen.width(name(math.huge)) > room() then
      facts[index][1] = facts[index].short or facts[index][1]
    end
  end
  -- The name is a document's text, so a `%` in it must not be evaluated.
  return vim.iter(facts):fold(name(room()):gsub("%%", "%%%%") .. "%=", function(bar, fact)
    return ("%s  %%#%s#%s%%*"):format(bar, fact[2], fact[1])
  end)
end

---The value of 'winbar' for the window that is being drawn.
---@return string
function M.text()
  local buf = vim.api.nvim_get_current_buf()
  local review, pane = progress.of(buf), panes.get(buf)
  local facts = file_facts(progress.file_of(buf))
  if pane and pane.side then
    local label = pane.side == "old" and "Old: " or "New: "
    return lay_out(function(columns)
      return label .. screen.shorten(vim.b.hunkwise_title or "", columns - #label)
    end, pane.side == "new" and facts or { review and left(review) })
  elseif not review then
    return ""
  elseif not pane and review.contradicted > 0 then
    local short = ("✗ %d"):format(review.contradicted)
    table.insert(facts, { short .. " contradicted", "HunkwiseContradicted", short = short })
  end
  table.insert(facts, left(review))
  local name = subject(review, pane and pane.line or vim.fn.line(".") - 1)
  return lay_out(function(columns)
    return screen.width(name) <= columns and name or screen.split(name, columns - 1) .. "…"
  end, facts)
end

---Gives the buffer's windows the bar, or takes it away. One that the user has set stays, except
---on a side, which nothing else names.
---@param buf integer
function M.show(buf)
  local review, side = progress.of(buf), panes.side(buf)
  local is_wanted = review and review.total > 0 and require("hunkwise.options").is_on("bar")
  is_wanted = is_wanted and vim.bo[buf].filetype ~= "gitcommit" -- Its writer is not reviewing.
  for _, win in ipairs(vim.fn.win_findbuf(buf)) do
    local present = vim.wo[win].winbar
    local has_room = vim.api.nvim_win_get_height(win) > 1
    if has_room and (side or (is_wanted and present == "")) then
      vim.wo[win][0].winbar = EXPRESSION
    elseif not is_wanted and present == EXPRESSION then
      vim.wo[win][0].winbar = ""
    end
    vim.api.nvim__redraw({ win = win, winbar = true, flush = false })
  end
end

return M
